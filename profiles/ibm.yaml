apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: ibm-powervs
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: IBMPowerVSMachineTemplate
  knownVersions: [v1beta1, v1beta2, v1beta3]
  # The status has memoryGiB with the decimal suffix.
  overridesStatus: [memory]
  node:
    cpu: "math.ceil(amount(spec.?processors.orValue(known ? '0.25' : '0'))) * 8.0"
    memory: "string(spec.?memoryGiB.orValue(known ? 2 : 0)) + 'Gi'"
    architecture: "'ppc64le'"
---
# A profile spells its size: bx2-4x16, gx3-16x80x1l4.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: ibm-vpc
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: IBMVPCMachineTemplate
  # The status has GiB with the decimal suffix.
  overridesStatus: [memory]
  node:
    instanceType: spec.?profile
    cpu: spec.?profile.optFlatMap(name, name.captures('-([0-9]+)x[0-9]+')).optMap(parts, parts[1])
    memory: >-
      object.?status.?capacity.?memory.optFlatMap(size, string(size).captures('^([0-9.]+)G$'))
        .optMap(parts, parts[1] + 'Gi')
        .or(spec.?profile.optFlatMap(name, name.captures('-[0-9]+x([0-9]+)')).optMap(parts, parts[1] + 'Gi'))
    ephemeralStorage: spec.?bootVolume.?sizeGiB.optMap(size, string(size) + 'Gi')
    gpuCount: spec.?profile.optFlatMap(name, name.captures('^g.*-[0-9]+x[0-9]+x([0-9]+)[a-z]')).optMap(parts, parts[1])
    gpuType: >-
      spec.?profile.optMap(name,
        name.endsWith('mi300x') ? 'amd.com/gpu' : name.endsWith('gaudi3') ? 'habana.ai/gaudi' : '')
    architecture: "spec.?profile.orValue('').matches('^[a-z]z') ? 's390x' : null"
