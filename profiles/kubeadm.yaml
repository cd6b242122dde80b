# A worker joins, so initConfiguration does not apply.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: kubeadm
spec:
  apiGroup: bootstrap.cluster.x-k8s.io
  kind: KubeadmConfigTemplate
  alsoKinds: [KubeadmConfig]
  parser: KubeadmPatches
  node:
    kubeletFlags: spec.?joinConfiguration.?nodeRegistration.?kubeletExtraArgs
