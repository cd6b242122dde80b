apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: k0smotron
spec:
  apiGroup: bootstrap.cluster.x-k8s.io
  kind: K0sWorkerConfigTemplate
  alsoKinds: [K0sWorkerConfig]
  parser: K0s
  node:
    operatingSystem: "spec.?provisioner.?platform.orValue('') == 'windows' ? 'windows' : null"
