crds: [core-v1.13, kubevirt]
groups:
  default/md-topology:
    annotations: {cpu: '12', memory: 8Gi, ephemeral-disk: null, gpu-count: '2', gpu-type: nvidia.com/gpu}
    conditions: {CapacityKnown: True/Derived}
  default/md-limits:
    annotations: {cpu: '3', memory: 4Gi, gpu-count: null}
    labels: {kubernetes.io/arch: arm64}
    conditions: {CapacityKnown: True/Derived}
  default/md-one-cpu:
    annotations: {cpu: '1', memory: 2Gi, gpu-count: '1', gpu-type: amd.com/gpu}
    conditions: {CapacityKnown: True/Derived}
  default/md-boot-disk:
    annotations: {cpu: '2', memory: 4Gi, ephemeral-disk: 30Gi}
    conditions: {CapacityKnown: True/Derived}
  default/md-instancetype:
    conditions: {CapacityKnown: False/UnknownInstanceType}
