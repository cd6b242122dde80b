crds: [core-v1.13, outscale]
groups:
  default/md-defaults:
    annotations: {cpu: '4', memory: 8Gi, ephemeral-disk: 60Gi, gpu-count: null}
    labels: {node.kubernetes.io/instance-type: tinav7.c4r8p1}
    conditions: {CapacityKnown: True/Derived}
  default/md-gpu:
    annotations: {cpu: '8', memory: 32Gi, ephemeral-disk: 100Gi, gpu-count: '1', gpu-type: nvidia.com/gpu}
    conditions: {CapacityKnown: True/Derived}
  default/md-aws-name:
    conditions: {CapacityKnown: False/UnknownInstanceType}
