# For groups named gpu: add the label that the GPU operator sets after boot, and allow for a slow start.
apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata:
  name: gpu-pool
spec:
  priority: 10
  selector:
    names: [gpu]
  bounds:
    min: 0
    max: 4
  node:
    labels:
      nvidia.com/gpu.present: "true"
  autoscalerOptions:
    maxNodeProvisionTime: 25m
    scaleDownUnneededTime: 20m
