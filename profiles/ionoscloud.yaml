apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: ionoscloud
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: IonosCloudMachineTemplate
  node:
    cpu: spec.?numCores.orValue(1)
    memory: string(spec.?memoryMB.orValue(3072)) + 'Mi'
    ephemeralStorage: string(spec.?disk.?sizeGB.orValue(20)) + 'Gi'
    caveat: >-
      spec.?type.orValue('ENTERPRISE') == 'ENTERPRISE'
        ? 'A dedicated core may show as two CPUs, and the forecast counts it as one' : null
