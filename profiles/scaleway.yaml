# Names such as POP2-4C-16G spell the size; DEV1, PLAY2, PRO2 and GPU types need a catalog. Disks are in decimal GB.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: scaleway
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: ScalewayMachineTemplate
  knownVersions: [v1alpha1, v1alpha2]
  node:
    instanceType: "spec.?commercialType.orValue(known ? 'PRO2-S' : '')"
    cpu: >-
      spec.?commercialType.optFlatMap(name, name.captures('(?i-u)[-_][ax]?([0-9]+)c[-_][0-9]+g')).optMap(parts, parts[1])
    memory: >-
      spec.?commercialType.optFlatMap(name, name.captures('(?i-u)[0-9]c[-_]([0-9]+)g')).optMap(parts, parts[1] + 'Gi')
    architecture: "spec.?commercialType.orValue('').matches('(?i-u)^coparm|[-_]a[0-9]+c[-_]') ? 'arm64' : null"
    ephemeralStorage: "string(spec.?rootVolume.?size.orValue(known ? 20 : 0)) + 'G'"
---
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: scaleway-managed-pool
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: ScalewayManagedMachinePool
  node:
    instanceType: spec.?nodeType
    cpu: spec.?nodeType.optFlatMap(name, name.captures('(?i-u)[-_][ax]?([0-9]+)c[-_][0-9]+g')).optMap(parts, parts[1])
    memory: spec.?nodeType.optFlatMap(name, name.captures('(?i-u)[0-9]c[-_]([0-9]+)g')).optMap(parts, parts[1] + 'Gi')
    architecture: "spec.?nodeType.orValue('').matches('(?i-u)^coparm|[-_]a[0-9]+c[-_]') ? 'arm64' : null"
    ephemeralStorage: spec.?rootVolumeSizeGB.optMap(size, string(size) + 'G')
    minReplicas: spec.?scaling.?minSize
    maxReplicas: spec.?scaling.?maxSize
    kubeletFlags: spec.?kubeletArgs
    pods: spec.?kubeletArgs.?maxPods
