crds: [core-v1.13, nutanix]
groups:
  default/md-spec:
    annotations: {cpu: '6', memory: 12Gi, ephemeral-disk: 40Gi, gpu-count: '2', gpu-type: nvidia.com/gpu}
    conditions: {CapacityKnown: True/Derived}
  default/md-status:
    annotations: {cpu: '4', memory: 8Gi, ephemeral-disk: 40Gi, gpu-count: null}
    conditions: {CapacityKnown: True/Derived}
