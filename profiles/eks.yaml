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
    caveat: "'Unless flags set them, the EKS image sets the pod limit and reservations from the instance type, at boot'"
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
    caveat: "'Unless the config sets them, nodeadm sets the pod limit and reservations from the instance type, at boot'"
