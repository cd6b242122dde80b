apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: tinkerbell
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: TinkerbellMachineTemplate
  whenUnsized: The template selects a host, and does not say how large it is.
