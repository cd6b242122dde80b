apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: cloudstack
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: CloudStackMachineTemplate
  whenUnsized: Offerings are named by each site; a custom one takes cpuNumber and memory from details.
  node:
    catalogName: spec.?offering.?name.or(spec.?offering.?id)
    cpu: spec.?details.?cpuNumber
    memory: spec.?details.?memory.optMap(size, string(size) + 'Mi')
    ephemeralStorage: spec.?details.?rootdisksize.optMap(size, string(size) + 'Gi')
