crds: [core-v1.13, vsphere, vsphere-supervisor]
groups:
  default/md-defaults:
    annotations: {cpu: '2', memory: 2Gi, ephemeral-disk: null, gpu-count: null}
    labels: {kubernetes.io/os: linux}
    conditions: {CapacityKnown: True/Derived}
  default/md-linked:
    annotations: {cpu: '2', memory: 4Gi, ephemeral-disk: null, gpu-count: '1', gpu-type: amd.com/gpu}
    conditions: {CapacityKnown: True/Derived}
  default/md-full:
    annotations: {cpu: '8', memory: 16Gi, ephemeral-disk: 80Gi}
    labels: {kubernetes.io/os: windows}
    conditions: {CapacityKnown: True/Derived}
  default/md-gpus:
    annotations: {cpu: '4', memory: 8Gi, gpu-count: '2', gpu-type: nvidia.com/gpu}
    conditions: {CapacityKnown: True/Derived}
  default/md-class-unread:
    conditions: {CapacityKnown: False/UnknownInstanceType}
  default/md-class-read:
    annotations: {cpu: '4', memory: 16Gi}
    conditions: {CapacityKnown: True/Derived}
