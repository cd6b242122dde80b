crds: [core-v1.13, hetzner]
groups:
  default/md-catalog:
    annotations: {cpu: '4', memory: 8000Mi}
    labels: {kubernetes.io/arch: amd64, node.kubernetes.io/instance-type: cpx31, topology.kubernetes.io/zone: null}
    conditions: {CapacityKnown: True/Derived}
  default/md-status:
    annotations: {cpu: '32', memory: 64000Mi}
    labels: {kubernetes.io/arch: arm64}
    conditions: {CapacityKnown: True/Derived}
  default/md-metal:
    conditions: {CapacityKnown: False/NoCapacitySource}
