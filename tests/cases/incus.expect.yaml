crds: [core-v1.13, incus]
groups:
  default/md-flavor:
    annotations: {cpu: '2', memory: 4Gi, ephemeral-disk: 30Gi, gpu-count: '1', gpu-type: nvidia.com/gpu}
    labels: {node.kubernetes.io/instance-type: null}
    conditions: {CapacityKnown: True/Derived}
  default/md-fractions:
    annotations: {cpu: '1', memory: 1536Mi}
    conditions: {CapacityKnown: True/Derived}
  default/md-config:
    annotations: {cpu: '6', memory: 8G}
    conditions: {CapacityKnown: True/Derived}
  default/md-set:
    annotations: {cpu: '5', memory: 2Gi}
    conditions: {CapacityKnown: True/Derived}
  default/md-share:
    conditions: {CapacityKnown: False/NoCapacitySource}
  default/md-named:
    conditions: {CapacityKnown: False/UnknownInstanceType}
