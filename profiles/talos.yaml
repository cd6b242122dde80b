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
    defaults: "[spec.?talosVersion.orValue('').matches('^v?1[.][0-7]([.]|$)') ? 'talos-1.7' : '', 'talos']"
