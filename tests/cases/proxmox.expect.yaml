crds: [core-v1.13, proxmox]
groups:
  default/md-v1alpha1:
    annotations: {cpu: '8', memory: 16Gi, ephemeral-disk: 100Gi}
    conditions: {CapacityKnown: True/Derived}
  default/md-v1alpha2:
    annotations: {cpu: '2', memory: 4Gi, ephemeral-disk: null}
    conditions: {CapacityKnown: True/Derived}
  default/md-inherited:
    conditions: {CapacityKnown: False/NoCapacitySource}
