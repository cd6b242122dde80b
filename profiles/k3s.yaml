apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: k3s
spec:
  apiGroup: bootstrap.cluster.x-k8s.io
  kind: KThreesConfigTemplate
  alsoKinds: [KThreesConfig]
  node:
    defaults: "'k3s'"
    kubeletFlags: spec.?agentConfig.?kubeletArgs
    kubeletLabels: spec.?agentConfig.?nodeLabels
    taints: spec.?agentConfig.?nodeTaints
