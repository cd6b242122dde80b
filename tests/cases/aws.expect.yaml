crds: [core-v1.13, aws]
groups:
  default/md-arm:
    annotations: {cpu: '4', memory: 16Gi, ephemeral-disk: 80Gi, maxPods: '110', gpu-count: null}
    labels: {kubernetes.io/arch: arm64, kubernetes.io/os: linux, node.kubernetes.io/instance-type: m7g.xlarge,
      topology.kubernetes.io/zone: eu-west-1a}
    conditions: {CapacityKnown: True/Derived}
  default/md-nvidia:
    annotations: {cpu: '48', memory: 192Gi, ephemeral-disk: null, gpu-count: '4', gpu-type: nvidia.com/gpu}
    labels: {topology.kubernetes.io/zone: null}
    conditions: {CapacityKnown: True/Derived}
  default/md-amd:
    annotations: {cpu: '4', memory: 16Gi, gpu-count: '1', gpu-type: amd.com/gpu}
    conditions: {CapacityKnown: True/Derived}
  default/md-unknown:
    conditions: {CapacityKnown: False/UnknownInstanceType}
  default/md-status:
    annotations: {cpu: '2', memory: 6Gi}
    labels: {kubernetes.io/arch: arm64, kubernetes.io/os: windows}
    conditions: {CapacityKnown: True/Derived}
  default/mp-plain:
    annotations: {cpu: '2', memory: 8Gi, ephemeral-disk: 40Gi}
    labels: {topology.kubernetes.io/zone: eu-west-1b}
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/mp-mixed:
    annotations: {cpu: '2', memory: 8Gi}
    labels: {node.kubernetes.io/instance-type: null, topology.kubernetes.io/zone: null}
    conditions: {CapacityKnown: True/Derived}
    findings: [ForecastIncomplete]
  default/mp-defaults:
    annotations: {cpu: '2', memory: 4Gi, ephemeral-disk: 20Gi}
    labels: {node.kubernetes.io/instance-type: t3.medium}
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/mp-tainted:
    annotations: {cpu: '2', memory: 8Gi, ephemeral-disk: 60Gi}
    labels: {kubernetes.io/arch: arm64, team: a}
    taints: ['a=b:NoSchedule', 'c=d:NoExecute', 'e=f:PreferNoSchedule']
    conditions: {CapacityKnown: True/Derived}
  default/mp-windows:
    annotations: {cpu: '2', memory: 8Gi, ephemeral-disk: 50Gi}
    labels: {kubernetes.io/os: windows}
    conditions: {CapacityKnown: True/Derived}
  default/mp-launched:
    annotations: {cpu: '4', memory: 16Gi, ephemeral-disk: null}
    labels: {kubernetes.io/arch: arm64}
    conditions: {CapacityKnown: True/Derived}
