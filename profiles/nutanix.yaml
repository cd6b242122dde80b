apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: nutanix
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: NutanixMachineTemplate
  node:
    cpu: math.greatest(spec.?vcpuSockets.orValue(1), 1) * math.greatest(spec.?vcpusPerSocket.orValue(1), 1)
    memory: spec.?memorySize
    ephemeralStorage: spec.?systemDiskSize
    gpuCount: size(spec.?gpus.orValue([]))
