apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: docker
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: DockerMachineTemplate
  alsoKinds: [DockerMachinePool, DevMachineTemplate, DevMachinePool]
  whenUnsized: A container has no size of its own; from v1beta2 the provider puts the host's in a template's status.
  node:
    defaults: "'container'"
    hasMachines: "true"
