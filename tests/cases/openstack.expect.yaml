crds: [core-v1.13, openstack]
groups:
  default/md-named:
    annotations: {cpu: '2', memory: 4Gi, ephemeral-disk: 20Gi}
    labels: {node.kubernetes.io/instance-type: small, topology.kubernetes.io/zone: az1}
    conditions: {CapacityKnown: True/Derived}
  default/md-by-id:
    annotations: {cpu: '16', memory: 64Gi, ephemeral-disk: 90Gi, gpu-count: '2', gpu-type: nvidia.com/gpu}
    labels: {node.kubernetes.io/instance-type: null}
    conditions: {CapacityKnown: True/Derived}
  default/md-status:
    annotations: {cpu: '8', memory: 16Gi, ephemeral-disk: 40Gi}
    conditions: {CapacityKnown: True/Derived}
  default/md-unknown:
    conditions: {CapacityKnown: False/UnknownInstanceType}
