apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: outscale
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: OscMachineTemplate
  node:
    instanceType: spec.?node.?vm.?vmType.orValue('tinav7.c4r8p1')
    cpu: spec.?node.?vm.?vmType.orValue('tinav7.c4r8p1').captures('^tinav[0-9]+[.]c([0-9]+)r').optMap(parts, parts[1])
    memory: >-
      spec.?node.?vm.?vmType.orValue('tinav7.c4r8p1').captures('^tinav[0-9]+[.]c[0-9]+r([0-9]+)')
        .optMap(parts, parts[1] + 'Gi')
    ephemeralStorage: string(spec.?node.?vm.?rootDisk.?rootDiskSize.orValue(60)) + 'Gi'
    gpuCount: spec.?node.?vm.?fGPU.?model.optMap(model, 1)
