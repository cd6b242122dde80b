crds: [core-v1.13, ibm-powervs, ibm-vpc]
groups:
  default/md-power-defaults:
    annotations: {cpu: '8', memory: 2Gi}
    labels: {kubernetes.io/arch: ppc64le}
    conditions: {CapacityKnown: True/Derived}
  default/md-power-fraction:
    annotations: {cpu: '16', memory: 32Gi}
    conditions: {CapacityKnown: True/Derived}
  default/md-power-whole:
    annotations: {cpu: '24', memory: 64Gi}
    conditions: {CapacityKnown: True/Derived}
  default/md-vpc-name:
    annotations: {cpu: '4', memory: 16Gi, gpu-count: null}
    labels: {kubernetes.io/arch: amd64, node.kubernetes.io/instance-type: bx2-4x16}
    conditions: {CapacityKnown: True/Derived}
  default/md-vpc-status:
    annotations: {cpu: '2', memory: 8Gi, ephemeral-disk: 120Gi}
    labels: {kubernetes.io/arch: s390x}
    conditions: {CapacityKnown: True/Derived}
  default/md-vpc-nvidia:
    annotations: {cpu: '32', memory: 160Gi, gpu-count: '2', gpu-type: nvidia.com/gpu}
    conditions: {CapacityKnown: True/Derived}
  default/md-vpc-amd:
    annotations: {cpu: '208', memory: 1792Gi, gpu-count: '8', gpu-type: amd.com/gpu}
    conditions: {CapacityKnown: True/Derived}
  default/md-vpc-gaudi:
    annotations: {cpu: '160', memory: 1792Gi, gpu-count: '8', gpu-type: habana.ai/gaudi}
    conditions: {CapacityKnown: True/Derived}
