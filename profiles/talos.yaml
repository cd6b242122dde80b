apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: talos
spec:
  apiGroup: bootstrap.cluster.x-k8s.io
  kind: TalosConfigTemplate
  alsoKinds: [TalosConfig]
  parser: Talos
  node:
    defaults: "'talos'"
