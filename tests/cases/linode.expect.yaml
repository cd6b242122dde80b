crds: [core-v1.13, linode]
groups:
  default/md-listed:
    annotations: {cpu: '2', memory: 4Gi, ephemeral-disk: 50000Mi}
    labels: {node.kubernetes.io/instance-type: g6-standard-2}
    conditions: {CapacityKnown: True/Derived}
  default/md-unknown:
    conditions: {CapacityKnown: False/UnknownInstanceType}
