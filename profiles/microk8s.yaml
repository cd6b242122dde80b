# Workers use initConfiguration too.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: microk8s
spec:
  apiGroup: bootstrap.cluster.x-k8s.io
  kind: MicroK8sConfigTemplate
  alsoKinds: [MicroK8sConfig]
  node:
    defaults: "'microk8s'"
    kubeletFlags: spec.?initConfiguration.?extraKubeletArgs
