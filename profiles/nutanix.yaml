apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: nutanix
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: NutanixMachineTemplate
  knownVersions: [v1beta1]
  node:
    cpu: >-
      math.greatest(spec.?vcpuSockets.orValue(0), known ? 1 : 0)
        * math.greatest(spec.?vcpusPerSocket.orValue(0), known ? 1 : 0)
    memory: spec.?memorySize
    ephemeralStorage: spec.?systemDiskSize
    gpuCount: size(spec.?gpus.orValue([]))
