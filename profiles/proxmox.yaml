# Two unrelated providers share this group and Kind, and only the version tells them apart. This is ionos-cloud's.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: proxmox
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: ProxmoxMachineTemplate
  versions: [v1alpha1, v1alpha2]
  whenUnsized: >-
    Whichever of numSockets, numCores and memoryMiB is not set is inherited from the VM template, which nodecast
    cannot see.
  node:
    cpu: spec.?numSockets.orValue(0) * spec.?numCores.orValue(0)
    memory: spec.?memoryMiB.optMap(size, string(size) + 'Mi')
    ephemeralStorage: spec.?disks.?bootVolume.?sizeGb.optMap(size, string(size) + 'Gi')
---
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: k8s-proxmox
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: ProxmoxMachineTemplate
  versions: [v1beta1]
  node:
    cpu: >-
      spec.?options.?vcpus.orValue(0) > 0 ? spec.options.vcpus
        : spec.?hardware.?cpu.orValue(2) * math.greatest(spec.?hardware.?sockets.orValue(1), 1)
    memory: string(spec.?hardware.?memory.orValue(4096)) + 'Mi'
    # Proxmox's suffixes are binary. A leading + adds to the image's size, which is not known.
    ephemeralStorage: >-
      spec.?hardware.?disk.orValue('50G').captures('^([0-9.]+)([KMGT]?)$')
        .optMap(parts, parts[1] + (parts[2] == '' ? '' : parts[2] + 'i'))
    architecture: spec.?options.?arch
    operatingSystem: "spec.?options.?osType.orValue('').startsWith('w') ? 'windows' : null"
