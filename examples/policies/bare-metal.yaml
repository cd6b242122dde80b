# Learn the size of bare-metal groups from a real node; the controller must run with --learn-from-nodes.
apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata:
  name: bare-metal
spec:
  selector:
    infrastructureKinds: [Metal3MachineTemplate, TinkerbellMachineTemplate]
  learnFromNodes: true
  autoscalerOptions:
    maxNodeProvisionTime: 45m
