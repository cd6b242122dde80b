# The defaults are those of the provider's clone code, which differ from its API comments.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: vsphere
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: VSphereMachineTemplate
  knownVersions: [v1beta1, v1beta2]
  node:
    cpu: "math.greatest(spec.?numCPUs.orValue(0), known ? 2 : 0)"
    memory: "string(spec.?memoryMiB.orValue(0) > 0 ? spec.memoryMiB : known ? 2048 : 0) + 'Mi'"
    # A linked clone, which is the default, keeps the image's disk.
    ephemeralStorage: >-
      spec.?cloneMode.orValue('') == 'fullClone' ? spec.?diskGiB.optMap(size, string(size) + 'Gi') : null
    operatingSystem: spec.?os
    # PCI vendors: 4318 is NVIDIA and 4098 is AMD.
    gpuCount: >-
      size(spec.?pciDevices.orValue([])
        .filter(d, d.?vGPUProfile.orValue('') != '' || d.?vendorId.orValue(0) in [4318, 4098]))
    gpuType: "spec.?pciDevices.orValue([]).exists(d, d.?vendorId.orValue(0) == 4098) ? 'amd.com/gpu' : null"
---
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: vsphere-supervisor
spec:
  apiGroup: vmware.infrastructure.cluster.x-k8s.io
  kind: VSphereMachineTemplate
  whenUnsized: The provider fills in the status from the VirtualMachineClass of that name.
  node:
    catalogName: spec.?className
