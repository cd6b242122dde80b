apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: metal3
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: Metal3MachineTemplate
  whenUnsized: The template selects a host, and does not say how large it is.
