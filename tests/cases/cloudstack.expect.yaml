crds: [core-v1.13, cloudstack]
groups:
  default/md-v1beta1:
    annotations: {cpu: '4', memory: 8Gi, ephemeral-disk: 40Gi}
    labels: {node.kubernetes.io/instance-type: null}
    conditions: {CapacityKnown: True/Derived}
  default/md-v1beta2:
    annotations: {cpu: '4', memory: 8Gi, ephemeral-disk: 40Gi}
    labels: {node.kubernetes.io/instance-type: null}
    conditions: {CapacityKnown: True/Derived}
  default/md-v1beta3:
    annotations: {cpu: '4', memory: 8Gi, ephemeral-disk: 40Gi}
    labels: {node.kubernetes.io/instance-type: null}
    conditions: {CapacityKnown: True/Derived}
  default/md-unknown:
    conditions: {CapacityKnown: False/UnknownInstanceType}
  default/md-listed:
    annotations: {cpu: '2', memory: 6Gi, ephemeral-disk: null}
    conditions: {CapacityKnown: True/Derived}
    noFindings: [LabelSkipped]
