crds: [core-v1.13, gcp]
groups:
  default/md-attached:
    annotations: {cpu: '8', memory: 30Gi, ephemeral-disk: 50Gi, gpu-count: '2', gpu-type: nvidia.com/gpu}
    labels: {topology.kubernetes.io/zone: europe-west1-b}
    conditions: {CapacityKnown: True/Derived}
  default/md-built-in:
    annotations: {cpu: '24', memory: 96Gi, ephemeral-disk: null, gpu-count: '2', gpu-type: nvidia.com/gpu}
    conditions: {CapacityKnown: True/Derived}
  default/md-custom:
    annotations: {cpu: '6', memory: 20Gi, gpu-count: null}
    conditions: {CapacityKnown: True/Derived}
  default/md-shared-core:
    annotations: {cpu: '2', memory: 3Gi}
    conditions: {CapacityKnown: True/Derived}
  default/mp-arm:
    annotations: {cpu: '4', memory: 16Gi}
    labels: {kubernetes.io/arch: arm64}
    conditions: {CapacityKnown: True/Derived}
  default/mp-defaults:
    annotations: {cpu: '2', memory: 4Gi, ephemeral-disk: 100Gi}
    labels: {node.kubernetes.io/instance-type: e2-medium}
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/mp-both:
    annotations: {cpu: '4', memory: 16Gi, ephemeral-disk: 70Gi, maxPods: '32'}
    labels: {team: a}
    taints: ['a=b:NoSchedule']
    conditions: {CapacityKnown: True/Derived}
  default/mp-custom:
    annotations: {cpu: '2', memory: 5Gi, ephemeral-disk: 30Gi}
    conditions: {CapacityKnown: True/Derived}
