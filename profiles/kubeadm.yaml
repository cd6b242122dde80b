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
    # EKS Anywhere's fork of the provider.
    defaults: "spec.?format.orValue('') == 'bottlerocket' ? ['bottlerocket', 'bottlerocket-vm'] : null"
    kubeletConfig: "spec.?format.orValue('') == 'bottlerocket' ? spec.?joinConfiguration.?bottlerocket.?kubernetes : null"
    caveat: >-
      spec.?joinConfiguration.?bottlerocket.?kernel.?sysctlSettings[?'vm.nr_hugepages'].hasValue()
        ? 'Bottlerocket reserves hugepages, which come off memory and are not counted' : null
