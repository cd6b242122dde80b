crds: [core-v1.13, digitalocean]
groups:
  default/md-basic:
    annotations: {cpu: '2', memory: 4Gi, ephemeral-disk: null}
    labels: {node.kubernetes.io/instance-type: s-2vcpu-4gb}
    conditions: {CapacityKnown: True/Derived}
  default/md-disk:
    annotations: {cpu: '4', memory: 8Gi, ephemeral-disk: 240Gi}
    conditions: {CapacityKnown: True/Derived}
  default/md-small:
    annotations: {cpu: '1', memory: 512Mi, ephemeral-disk: 10Gi}
    conditions: {CapacityKnown: True/Derived}
  default/md-compute:
    annotations: {cpu: '8', memory: 16Gi}
    conditions: {CapacityKnown: True/Derived}
  default/md-gpu:
    conditions: {CapacityKnown: False/UnknownInstanceType}
