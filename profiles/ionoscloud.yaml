apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: ionoscloud
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: IonosCloudMachineTemplate
  knownVersions: [v1alpha1]
  node:
    cpu: "spec.?numCores.orValue(known ? 1 : 0)"
    memory: "string(spec.?memoryMB.orValue(known ? 3072 : 0)) + 'Mi'"
    ephemeralStorage: "string(spec.?disk.?sizeGB.orValue(known ? 20 : 0)) + 'Gi'"
    caveat: >-
      spec.?type.orValue('ENTERPRISE') == 'ENTERPRISE'
        ? 'A dedicated core may show as two CPUs, and the forecast counts it as one' : null
