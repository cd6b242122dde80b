crds: [core-v1.13, harvester]
groups:
  default/md-first:
    annotations: {cpu: '2', memory: 4Gi, ephemeral-disk: 40Gi}
    conditions: {CapacityKnown: True/Derived}
  default/md-ordered:
    annotations: {cpu: '6', memory: 12Gi, ephemeral-disk: 60Gi}
    conditions: {CapacityKnown: True/Derived}
