# These are KubeVirt's own rules for a guest's size.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: kubevirt
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: KubevirtMachineTemplate
  knownVersions: [v1alpha1]
  # The provider's status can say 1 CPU for a larger limit.
  overridesStatus: [cpu, memory]
  whenUnsized: With an instancetype, the size is in an object on the host cluster.
  node:
    catalogName: spec.?virtualMachineTemplate.?spec.?instancetype.?name
    cpu: >-
      spec.?virtualMachineTemplate.?spec.?instancetype.hasValue() ? null
        : spec.?virtualMachineTemplate.?spec.?template.?spec.?domain.optMap(domain,
          ['sockets', 'cores', 'threads'].exists(factor, domain.?cpu[?factor].orValue(0) > 0)
            ? math.greatest(domain.cpu.?sockets.orValue(1), 1) * math.greatest(domain.cpu.?cores.orValue(1), 1)
              * math.greatest(domain.cpu.?threads.orValue(1), 1)
            : math.ceil(amount(domain.?resources.?limits.?cpu.or(domain.?resources.?requests.?cpu).orValue(known ? 1 : 0))))
    memory: >-
      spec.?virtualMachineTemplate.?spec.?template.?spec.?domain.optFlatMap(domain,
        domain.?memory.?guest.or(domain.?resources.?requests.?memory).or(domain.?resources.?limits.?memory))
    # The boot disk is the first by bootOrder, else the first listed. A containerDisk states no size.
    ephemeralStorage: >-
      spec.?virtualMachineTemplate.?spec.optFlatMap(vm,
        [vm.?template.?spec.?domain.?devices.?disks.orValue([])].map(disks,
          (disks.filter(disk, has(disk.bootOrder)).sortBy(disk, disk.bootOrder) + disks)[?0].?name.orValue(''))
        .map(boot, vm.?template.?spec.?volumes.orValue([]).filter(volume, boot == '' || volume.name == boot))
        .map(volumes, vm.?dataVolumeTemplates.orValue([]).filter(data,
          size(volumes) == 0 || data.?metadata.?name == volumes[0].?dataVolume.?name))[0][?0].?spec)
        .optFlatMap(data, data.?pvc.or(data.?storage).?resources.?requests.?storage)
    # hostDevices may be anything, so only gpus count.
    gpuCount: size(spec.?virtualMachineTemplate.?spec.?template.?spec.?domain.?devices.?gpus.orValue([]))
    gpuType: >-
      spec.?virtualMachineTemplate.?spec.?template.?spec.?domain.?devices.?gpus[?0].?deviceName.orValue('')
        .startsWith('amd.com/') ? 'amd.com/gpu' : null
    architecture: spec.?virtualMachineTemplate.?spec.?template.?spec.?architecture
