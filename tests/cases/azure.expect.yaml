crds: [core-v1.13, azure]
groups:
  default/md-gpu:
    annotations: {cpu: '6', memory: 112Gi, ephemeral-disk: 128Gi, gpu-count: '1', gpu-type: nvidia.com/gpu}
    labels: {topology.kubernetes.io/zone: null}
    conditions: {CapacityKnown: True/Derived}
  default/md-constrained:
    annotations: {cpu: '4', memory: 64Gi, ephemeral-disk: null}
    conditions: {CapacityKnown: True/Derived}
  default/md-windows:
    annotations: {cpu: '2', memory: 8Gi}
    labels: {kubernetes.io/os: windows}
    conditions: {CapacityKnown: True/Derived}
  default/mp-scale-set:
    annotations: {cpu: '4', memory: 16Gi, ephemeral-disk: 64Gi}
    labels: {kubernetes.io/arch: arm64}
    conditions: {CapacityKnown: True/Derived}
  default/mp-aks:
    annotations: {cpu: '4', memory: 16Gi, ephemeral-disk: 90Gi, maxPods: '30'}
    labels: {kubernetes.io/os: windows, team: a}
    taints: ['a=b:NoSchedule']
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/mp-aks-chooses:
    annotations: {cpu: '2', memory: 4Gi, ephemeral-disk: 128Gi}
    labels: {kubernetes.io/os: linux}
    conditions: {CapacityKnown: True/Derived}
  default/mp-aso-v1alpha1:
    annotations: {cpu: '2', memory: 8Gi, ephemeral-disk: 50Gi, maxPods: '60'}
    labels: {team: a}
    taints: ['a=b:NoExecute']
    conditions: {CapacityKnown: True/Derived}
  default/mp-aso-v1beta1:
    annotations: {cpu: '2', memory: 8Gi, ephemeral-disk: 50Gi, maxPods: '60'}
    labels: {team: a}
    taints: ['a=b:NoExecute']
    conditions: {CapacityKnown: True/Derived}
  default/mp-aso-empty:
    conditions: {CapacityKnown: False/NoCapacitySource}
