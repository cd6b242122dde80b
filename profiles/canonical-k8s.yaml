# controlPlane.nodeTaints does not apply to workers.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: canonical-k8s
spec:
  apiGroup: bootstrap.cluster.x-k8s.io
  kind: CK8sConfigTemplate
  alsoKinds: [CK8sConfig]
  node:
    defaults: "'canonical-k8s'"
    kubeletFlags: spec.?extraKubeletArgs
