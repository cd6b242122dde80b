apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: eks
spec:
  apiGroup: bootstrap.cluster.x-k8s.io
  kind: EKSConfigTemplate
  alsoKinds: [EKSConfig]
  node:
    kubeletFlags: spec.?kubeletExtraArgs
    defaults: "[spec.?useMaxPods.orValue(true) ? '' : 'eks-without-pod-limit', 'eks']"
---
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: nodeadm
spec:
  apiGroup: bootstrap.cluster.x-k8s.io
  kind: NodeadmConfigTemplate
  alsoKinds: [NodeadmConfig]
  node:
    kubeletFlags: spec.?kubelet.?flags
    kubeletConfig: spec.?kubelet.?config
    defaults: "'eks'"
