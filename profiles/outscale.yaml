# v1beta2 is not released, and its branches disagree on whether vm is below node and on the disk's field. Both are read.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: outscale
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: OscMachineTemplate
  knownVersions: [v1beta1, v1beta2]
  node:
    instanceType: "spec.?node.?vm.?vmType.or(spec.?vm.?vmType).orValue(known ? 'tinav7.c4r8p1' : '')"
    cpu: >-
      spec.?node.?vm.?vmType.or(spec.?vm.?vmType).orValue(known ? 'tinav7.c4r8p1' : '')
        .captures('^tinav[0-9]+[.]c([0-9]+)r').optMap(parts, parts[1])
    memory: >-
      spec.?node.?vm.?vmType.or(spec.?vm.?vmType).orValue(known ? 'tinav7.c4r8p1' : '')
        .captures('^tinav[0-9]+[.]c[0-9]+r([0-9]+)').optMap(parts, parts[1] + 'Gi')
    ephemeralStorage: >-
      string(spec.?node.?vm.?rootDisk.?rootDiskSize.or(spec.?node.?vm.?rootVolume.?size)
        .or(spec.?vm.?rootDisk.?rootDiskSize).or(spec.?vm.?rootVolume.?size).orValue(known ? 60 : 0)) + 'Gi'
    gpuCount: spec.?node.?vm.?fGPU.?model.or(spec.?vm.?fGPU.?model).optMap(model, 1)
