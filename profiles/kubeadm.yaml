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
    taints: spec.?joinConfiguration.?nodeRegistration.?taints
    # A config flag points the kubelet at another file, which the object may hold.
    kubeletConfig: >-
      spec.?joinConfiguration.?nodeRegistration.?kubeletExtraArgs
        .optFlatMap(flags, type(flags) == list ? flags.filter(flag, flag.name == 'config')[?0].?value : flags.?config)
        .optFlatMap(path, spec.?files.orValue([]).filter(file,
          file.path == path && !has(file.encoding) && !file.?content.orValue('{{').contains('{{'))[?0].?content)
    caveat: >-
      spec.?joinConfiguration.?nodeRegistration.?kubeletExtraArgs
        .optFlatMap(flags, type(flags) == list ? flags.filter(flag, flag.name == 'config')[?0].?value : flags.?config)
        .optMap(path, path == '/var/lib/kubelet/config.yaml' || spec.?files.orValue([]).exists(file,
          file.path == path && !has(file.encoding) && !file.?content.orValue('{{').contains('{{'))
          ? '' : 'The config flag names a kubelet configuration that files does not hold as plain text')
