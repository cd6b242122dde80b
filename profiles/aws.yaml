apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: aws
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: AWSMachineTemplate
  failureDomainIsZone: true
  node:
    defaults: "[spec.?cpuOptions.?confidentialCompute.orValue('') in ['', 'Disabled'] ? '' : 'confidential', 'aws']"
    instanceType: spec.?instanceType
    ephemeralStorage: spec.?rootVolume.?size.optMap(size, string(size) + 'Gi')
    volumes: >-
      spec.?nonRootVolumes.orValue([])
        .map(volume, {'device': volume.?deviceName.orValue(''), 'size': string(volume.?size.orValue(0)) + 'Gi'})
---
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: aws-pool
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: AWSMachinePool
  failureDomainIsZone: true
  node:
    defaults: "'aws'"
    # Overrides replace the launch template's type, and a node may be of any of them.
    catalogName: >-
      optional.ofNonZeroValue(spec.?mixedInstancesPolicy.?overrides.orValue([]).map(o, o.?instanceType.orValue('')))
    instanceType: >-
      spec.?mixedInstancesPolicy.?overrides.orValue([]).exists(o, o != spec.mixedInstancesPolicy.overrides[0]) ? null
        : spec.?mixedInstancesPolicy.?overrides[?0].?instanceType.or(spec.?awsLaunchTemplate.?instanceType)
    minReplicas: spec.?minSize
    maxReplicas: spec.?maxSize
    ephemeralStorage: spec.?awsLaunchTemplate.?rootVolume.?size.optMap(size, string(size) + 'Gi')
    volumes: >-
      spec.?awsLaunchTemplate.?nonRootVolumes.orValue([])
        .map(volume, {'device': volume.?deviceName.orValue(''), 'size': string(volume.?size.orValue(0)) + 'Gi'})
    # Subnets decide the zones, and do not show them.
    failureDomains: "size(spec.?subnets.orValue([])) > 0 ? [] : optional.ofNonZeroValue(spec.?availabilityZones.orValue([]))"
---
# The defaults are those of an EKS managed node group.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: aws-managed-pool
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: AWSManagedMachinePool
  knownVersions: [v1beta1, v1beta2]
  failureDomainIsZone: true
  node:
    instanceType: "spec.?instanceType.or(spec.?awsLaunchTemplate.?instanceType).orValue(known ? 't3.medium' : '')"
    # With a launch template, the image decides the default.
    ephemeralStorage: >-
      (has(spec.awsLaunchTemplate) ? spec.awsLaunchTemplate.?rootVolume.?size
        : spec.?diskSize.or(optional.of(!known ? 0 : spec.?amiType.orValue('').startsWith('WINDOWS_') ? 50 : 20))
      ).optMap(size, string(size) + 'Gi')
    volumes: >-
      spec.?awsLaunchTemplate.?nonRootVolumes.orValue([])
        .map(volume, {'device': volume.?deviceName.orValue(''), 'size': string(volume.?size.orValue(0)) + 'Gi'})
    # amiType defaults to an x86 image even beside an Arm type, so only the catalog may say amd64.
    architecture: "spec.?amiType.orValue('').contains('ARM_64') ? 'arm64' : null"
    operatingSystem: "spec.?amiType.orValue('').startsWith('WINDOWS_') ? 'windows' : null"
    failureDomains: "size(spec.?subnetIDs.orValue([])) > 0 ? [] : optional.ofNonZeroValue(spec.?availabilityZones.orValue([]))"
    # Source of the added labels: the EKS user guide, "Simplify node lifecycle with managed node groups".
    labels: >-
      spec.?labels.orValue({}).map(key, {'key': key, 'value': spec.labels[key]}) + [
        'eks.amazonaws.com/capacityType=' + (spec.?capacityType.orValue('') == 'spot' ? 'SPOT' : 'ON_DEMAND'),
        spec.?eksNodegroupName.orValue('') == '' ? '' : 'eks.amazonaws.com/nodegroup=' + spec.eksNodegroupName]
    taints: >-
      spec.?taints.orValue([]).map(taint, {'key': taint.key, 'value': taint.?value.orValue(''), 'effect':
        {'no-schedule': 'NoSchedule', 'no-execute': 'NoExecute', 'prefer-no-schedule': 'PreferNoSchedule'}[?taint.effect]
          .orValue(taint.effect)})
    # The provider gives every launch template an image, and EKS caps the pods only on its own.
    defaults: >-
      [has(spec.awsLaunchTemplate) ? '' : 'eks-managed',
        spec.?amiType.orValue('').startsWith('BOTTLEROCKET_') ? 'bottlerocket' : '', 'eks', 'aws']
    minReplicas: spec.?scaling.?minSize
    maxReplicas: spec.?scaling.?maxSize
    usesBootstrapData: has(spec.awsLaunchTemplate)
---
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: rosa-pool
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: ROSAMachinePool
  knownVersions: [v1beta2]
  failureDomainIsZone: true
  node:
    defaults: "'aws'"
    instanceType: spec.?instanceType
    ephemeralStorage: "string(spec.?volumeSize.orValue(0) > 0 ? spec.volumeSize : known ? 300 : 0) + 'Gi'"
    operatingSystem: "spec.?imageType.orValue('') == 'Windows' ? 'windows' : null"
    failureDomains: "[spec.?availabilityZone.orValue('')]"
    labels: spec.?labels
    taints: spec.?taints
    minReplicas: spec.?autoscaling.?minReplicas
    maxReplicas: spec.?autoscaling.?maxReplicas
    usesBootstrapData: "false"
    caveat: "'What ROSA reserves on a node, and its pod limit, are not known'"
