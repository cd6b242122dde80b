apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: rke2
spec:
  apiGroup: bootstrap.cluster.x-k8s.io
  kind: RKE2ConfigTemplate
  alsoKinds: [RKE2Config]
  node:
    defaults: "'k3s'"
    kubeletFlags: spec.?agentConfig.?kubelet.?extraArgs
    kubeletLabels: spec.?agentConfig.?nodeLabels
    taints: spec.?agentConfig.?nodeTaints
