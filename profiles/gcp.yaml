apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: gcp
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: GCPMachineTemplate
  alsoKinds: [GCPMachinePool]
  failureDomainIsZone: true
  node:
    defaults: "[spec.?confidentialCompute.orValue('') in ['', 'Disabled'] ? '' : 'confidential', 'gcp']"
    instanceType: spec.?instanceType
    # A custom type spells its size. The shared-core ones show two CPUs.
    cpu: >-
      spec.?instanceType.optFlatMap(name, name.captures('custom-(?:([0-9]+)|micro|small|medium)-[0-9]+(?:-ext)?$'))
        .optMap(parts, parts[1] == '' ? '2' : parts[1])
    memory: >-
      spec.?instanceType.optFlatMap(name, name.captures('custom-[a-z0-9]+-([0-9]+)(?:-ext)?$'))
        .optMap(parts, parts[1] + 'Mi')
    architecture: "spec.?instanceType.orValue('').matches('^(t2a|c4a|n4a|a4x)-') ? 'arm64' : null"
    ephemeralStorage: spec.?rootDeviceSize.optMap(size, string(size) + 'Gi')
    gpuCount: sum(spec.?guestAccelerators.orValue([]).map(accelerator, accelerator.?count.orValue(0)))
---
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: gcp-managed-pool
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: GCPManagedMachinePool
  knownVersions: [v1beta1]
  failureDomainIsZone: true
  node:
    instanceType: >-
      optional.ofNonZeroValue(spec.?instanceType.or(spec.?machineType).orValue('')).orValue(known ? 'e2-medium' : '')
    # A custom type spells its size. The shared-core ones show two CPUs.
    cpu: >-
      spec.?instanceType.or(spec.?machineType)
        .optFlatMap(name, name.captures('custom-(?:([0-9]+)|micro|small|medium)-[0-9]+(?:-ext)?$'))
        .optMap(parts, parts[1] == '' ? '2' : parts[1])
    memory: >-
      spec.?instanceType.or(spec.?machineType)
        .optFlatMap(name, name.captures('custom-[a-z0-9]+-([0-9]+)(?:-ext)?$'))
        .optMap(parts, parts[1] + 'Mi')
    architecture: "spec.?instanceType.or(spec.?machineType).orValue('').matches('^(t2a|c4a|n4a|a4x)-') ? 'arm64' : null"
    ephemeralStorage: "string(spec.?diskSizeGB.or(spec.?diskSizeGb).orValue(known ? 100 : 0)) + 'Gi'"
    pods: spec.?maxPodsPerNode
    # Its status names its own Kind as that of its machines, and there is no object for a node.
    hasMachines: "false"
    minReplicas: "spec.?scaling.?enableAutoscaling.orValue(true) ? spec.?scaling.?minCount : null"
    maxReplicas: "spec.?scaling.?enableAutoscaling.orValue(true) ? spec.?scaling.?maxCount : null"
    # The name of a pool that a topology has yet to make is not known.
    labels: >-
      spec.?kubernetesLabels.orValue({}).map(key, {'key': key, 'value': spec.kubernetesLabels[key]}) + [
        spec.?nodePoolName.orValue('') != '' ? 'cloud.google.com/gke-nodepool=' + spec.nodePoolName
          : has(object.metadata.generateName) && !has(object.metadata.uid) ? ''
          : 'cloud.google.com/gke-nodepool=' + object.metadata.name,
        spec.?spot.orValue(false) ? 'cloud.google.com/gke-spot=true' : '',
        spec.?preemptible.orValue(false) ? 'cloud.google.com/gke-preemptible=true' : '']
    taints: spec.?kubernetesTaints
    operatingSystem: "spec.?imageType.orValue('').upperAscii().startsWith('WINDOWS') ? 'windows' : null"
    defaults: "[spec.?imageType.orValue('').upperAscii().startsWith('UBUNTU') ? 'gke-ubuntu' : '', 'gke', 'gcp']"
    failureDomains: spec.?nodeLocations.orValue([])
    usesBootstrapData: "false"
---
# It has no fields.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: gke
spec:
  apiGroup: bootstrap.cluster.x-k8s.io
  kind: GKEConfigTemplate
  alsoKinds: [GKEConfig]
