# Rancher's machine templates hold numbers as strings. Source of the defaults: rancher/machine, drivers/.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: rancher-amazonec2
spec:
  apiGroup: rke-machine.cattle.io
  kind: Amazonec2MachineTemplate
  knownVersions: [v1]
  node:
    defaults: "'aws'"
    # The node's instance-type label is this only if the cluster runs the AWS cloud provider.
    catalogName: spec.?instanceType
    ephemeralStorage: "string(optional.ofNonZeroValue(spec.?rootSize.orValue('')).orValue(known ? 16 : 0)) + 'Gi'"
---
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: rancher-vsphere
spec:
  apiGroup: rke-machine.cattle.io
  kind: VmwarevsphereMachineTemplate
  knownVersions: [v1]
  node:
    cpu: "optional.ofNonZeroValue(spec.?cpuCount.orValue('')).orValue(known ? 2 : 0)"
    memory: "string(optional.ofNonZeroValue(spec.?memorySize.orValue('')).orValue(known ? 2048 : 0)) + 'Mi'"
    ephemeralStorage: "string(optional.ofNonZeroValue(spec.?diskSize.orValue('')).orValue(known ? 20480 : 0)) + 'Mi'"
    operatingSystem: spec.?os
---
# It holds no settings. Labels and taints are annotations of the group's template.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: rancher-bootstrap
spec:
  apiGroup: rke.cattle.io
  kind: RKEBootstrapTemplate
  node:
    defaults: "'k3s'"
