# A failure domain is a number here, not the zone label's value.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: azure
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: AzureMachineTemplate
  overridesStatus: [cpu]
  node:
    defaults: "spec.?securityProfile.?securityType.orValue('') == 'ConfidentialVM' ? 'confidential' : null"
    instanceType: spec.?vmSize
    # The status has the parent size's count for a constrained size such as Standard_E8-4s_v5.
    cpu: spec.?vmSize.optFlatMap(name, name.captures('(?i-u)^standard_[a-z]+[0-9]+-([0-9]+)')).optMap(parts, parts[1])
    ephemeralStorage: spec.?osDisk.?diskSizeGB.optMap(size, string(size) + 'Gi')
    volumes: >-
      spec.?dataDisks.orValue([]).filter(disk, has(disk.lun)).map(disk,
        {'device': '/dev/disk/azure/scsi1/lun' + string(disk.lun), 'size': string(disk.?diskSizeGB.orValue(0)) + 'Gi'})
    operatingSystem: spec.?osDisk.?osType
---
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: azure-pool
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: AzureMachinePool
  node:
    defaults: "[spec.?template.?securityProfile.?securityType.orValue('') == 'ConfidentialVM' ? 'confidential' : '', 'azure']"
    hasMachines: "true"
    zonePrefix: spec.?location.optMap(location, location.lowerAscii() + '-')
    instanceType: spec.?template.?vmSize
    ephemeralStorage: spec.?template.?osDisk.?diskSizeGB.optMap(size, string(size) + 'Gi')
    volumes: >-
      spec.?template.?dataDisks.orValue([]).filter(disk, has(disk.lun)).map(disk,
        {'device': '/dev/disk/azure/scsi1/lun' + string(disk.lun), 'size': string(disk.?diskSizeGB.orValue(0)) + 'Gi'})
    operatingSystem: spec.?template.?osDisk.?osType
---
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: azure-managed-pool
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: AzureManagedMachinePool
  knownVersions: [v1beta1]
  node:
    instanceType: spec.?sku
    ephemeralStorage: spec.?osDiskSizeGB.optMap(size, string(size) + 'Gi')
    operatingSystem: spec.?osType
    pods: spec.?maxPods
    minReplicas: spec.?scaling.?minSize
    maxReplicas: spec.?scaling.?maxSize
    # Source of the added labels and taint: MicrosoftDocs/azure-aks-docs, use-labels.md and spot-node-pool.md.
    labels: >-
      spec.?nodeLabels.orValue({}).map(key, {'key': key, 'value': spec.nodeLabels[key]}) + [
        spec.?name.orValue('') != '' ? 'kubernetes.azure.com/agentpool=' + spec.name
          : has(object.metadata.generateName) && !has(object.metadata.uid) ? ''
          : 'kubernetes.azure.com/agentpool=' + object.metadata.name,
        'kubernetes.azure.com/mode=' + spec.?mode.orValue('User').lowerAscii(),
        spec.?scaleSetPriority.orValue('') == 'Spot'
          ? 'kubernetes.azure.com/scalesetpriority=spot,kubernetes.azure.com/priority=spot' : '']
    taints: >-
      spec.?taints.orValue([])
        + [spec.?scaleSetPriority.orValue('') == 'Spot' ? 'kubernetes.azure.com/scalesetpriority=spot:NoSchedule' : '']
    defaults: >-
      [!known ? '' : spec.?osDiskType.orValue('') == 'Ephemeral' ? 'aks-ephemeral-disk' : 'aks-managed-disk', 'aks']
    usesBootstrapData: "false"
---
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: azure-aso-pool
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: AzureASOManagedMachinePool
  knownVersions: [v1alpha1, v1beta1]
  whenUnsized: The size is spec.vmSize of the ManagedClustersAgentPool in spec.resources.
  node:
    instanceType: >-
      spec.?resources.orValue([]).filter(r, r.?kind.orValue('') == 'ManagedClustersAgentPool')[?0].?spec.?vmSize
    ephemeralStorage: >-
      spec.?resources.orValue([]).filter(r, r.?kind.orValue('') == 'ManagedClustersAgentPool')[?0].?spec.?osDiskSizeGB
        .optMap(size, string(size) + 'Gi')
    operatingSystem: >-
      spec.?resources.orValue([]).filter(r, r.?kind.orValue('') == 'ManagedClustersAgentPool')[?0].?spec.?osType
    pods: spec.?resources.orValue([]).filter(r, r.?kind.orValue('') == 'ManagedClustersAgentPool')[?0].?spec.?maxPods
    labels: >-
      spec.?resources.orValue([]).filter(r, r.?kind.orValue('') == 'ManagedClustersAgentPool')[?0].optMap(pool,
        pool.?spec.?nodeLabels.orValue({}).map(key, {'key': key, 'value': pool.spec.nodeLabels[key]}) + [
          pool.?spec.?azureName.or(pool.?metadata.?name).optMap(name, 'kubernetes.azure.com/agentpool=' + name).orValue(''),
          'kubernetes.azure.com/mode=' + pool.?spec.?mode.orValue('User').lowerAscii(),
          pool.?spec.?scaleSetPriority.orValue('') == 'Spot'
            ? 'kubernetes.azure.com/scalesetpriority=spot,kubernetes.azure.com/priority=spot' : ''])
    taints: >-
      spec.?resources.orValue([]).filter(r, r.?kind.orValue('') == 'ManagedClustersAgentPool')[?0].?spec.optMap(pool,
        pool.?nodeTaints.orValue([])
          + [pool.?scaleSetPriority.orValue('') == 'Spot' ? 'kubernetes.azure.com/scalesetpriority=spot:NoSchedule' : ''])
    defaults: >-
      spec.?resources.orValue([]).filter(r, r.?kind.orValue('') == 'ManagedClustersAgentPool')[?0].optMap(pool,
        [!known ? '' : pool.?spec.?osDiskType.orValue('') == 'Ephemeral' ? 'aks-ephemeral-disk' : 'aks-managed-disk', 'aks'])
    usesBootstrapData: "false"
