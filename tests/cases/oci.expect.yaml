crds: [core-v1.13, oci]
groups:
  default/md-x86:
    annotations: {cpu: '4', memory: 24Gi, ephemeral-disk: 60Gi, gpu-count: null}
    labels: {kubernetes.io/arch: amd64}
    conditions: {CapacityKnown: True/Derived}
  default/md-a1:
    annotations: {cpu: '4', memory: 24Gi}
    labels: {kubernetes.io/arch: arm64}
    conditions: {CapacityKnown: True/Derived}
  default/md-a2:
    annotations: {cpu: '8', memory: 24Gi}
    labels: {kubernetes.io/arch: arm64}
    conditions: {CapacityKnown: True/Derived}
  default/md-no-memory:
    conditions: {CapacityKnown: False/UnknownInstanceType}
  default/md-nvidia:
    annotations: {cpu: '60', memory: 480Gi, gpu-count: '2', gpu-type: nvidia.com/gpu}
    labels: {kubernetes.io/arch: amd64}
    conditions: {CapacityKnown: True/Derived}
  default/md-amd:
    annotations: {cpu: '224', memory: 2Ti, gpu-count: '8', gpu-type: amd.com/gpu}
    conditions: {CapacityKnown: True/Derived}
  default/mp-pool-v1beta1:
    annotations: {cpu: '6', memory: 18Gi, ephemeral-disk: 70Gi}
    labels: {kubernetes.io/arch: amd64}
    conditions: {CapacityKnown: True/Derived}
  default/mp-oke-v1beta1:
    annotations: {cpu: '6', memory: 18Gi, ephemeral-disk: 80Gi, maxPods: '31'}
    labels: {kubernetes.io/arch: amd64, team: a}
    conditions: {CapacityKnown: True/Derived}
  default/mp-pool-v1beta2:
    annotations: {cpu: '3', memory: 18Gi, ephemeral-disk: 70Gi}
    labels: {kubernetes.io/arch: arm64}
    conditions: {CapacityKnown: True/Derived}
  default/mp-oke-v1beta2:
    annotations: {cpu: '3', memory: 18Gi, ephemeral-disk: 80Gi, maxPods: '31'}
    labels: {kubernetes.io/arch: arm64, team: a}
    conditions: {CapacityKnown: True/Derived}
