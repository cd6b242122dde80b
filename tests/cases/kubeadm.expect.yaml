crds: [core-v1.13, aws]
groups:
  default/md-flags:
    annotations: {cpu: 3500m, memory: 14Gi, ephemeral-disk: 90Gi, maxPods: '60'}
    labels: {team: a}
    taints: ['a=b:NoSchedule']
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/mp-plain:
    annotations: {cpu: '3', maxPods: '40'}
    taints: ['a=b:NoSchedule']
    conditions: {CapacityKnown: True/Derived}
  default/md-init-only:
    annotations: {cpu: '4', memory: 16284Mi, ephemeral-disk: 90Gi, maxPods: '110'}
    taints: []
    conditions: {CapacityKnown: True/Derived}
  default/md-one-threshold:
    annotations: {cpu: '4', memory: 16Gi, ephemeral-disk: 100Gi}
    conditions: {CapacityKnown: True/Derived}
  default/md-merged-thresholds:
    annotations: {cpu: '4', memory: 15Gi, ephemeral-disk: 90Gi}
    conditions: {CapacityKnown: True/Derived}
  default/md-types:
    annotations: {cpu: '4', memory: 15260Mi, maxPods: '45'}
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/md-encodings:
    annotations: {cpu: 2500m, maxPods: '31'}
    conditions: {CapacityKnown: True/Derived}
  default/md-order:
    annotations: {cpu: '4', maxPods: '90'}
    conditions: {CapacityKnown: True/Derived}
  default/md-secret:
    annotations: {cpu: '4', maxPods: '110'}
    conditions: {CapacityKnown: True/Derived}
    findings: [ForecastIncomplete]
  default/md-too-large:
    annotations: {cpu: null}
    conditions: {Ready: False/Unreadable}
  default/md-flags-win:
    annotations: {cpu: '3', memory: 15260Mi, maxPods: '25'}
    conditions: {CapacityKnown: True/Derived}
  default/md-config-flag:
    annotations: {cpu: '4', maxPods: '220'}
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/md-config-elsewhere:
    annotations: {cpu: '4', maxPods: '110'}
    conditions: {CapacityKnown: True/Derived}
    findings: [ForecastIncomplete]
  default/md-reserved-cpus:
    annotations: {cpu: '1', memory: 15260Mi}
    conditions: {CapacityKnown: True/Derived}
  default/md-per-core:
    annotations: {cpu: '4', maxPods: '40'}
    conditions: {CapacityKnown: True/Derived}
  default/md-per-core-capped:
    annotations: {cpu: '4', maxPods: '30'}
    conditions: {CapacityKnown: True/Derived}
  default/md-both-taints:
    annotations: {cpu: '4'}
    taints: ['c=d:NoExecute']
    conditions: {CapacityKnown: True/Derived}
    findings: [TaintsOverridden]
  default/md-left-out:
    annotations: {cpu: '4'}
    labels: {team: a, id: null}
    taints: []
    conditions: {CapacityKnown: True/Derived}
    findings: [LabelSkipped]
  default/md-nothing-left:
    annotations: {cpu: null, memory: null}
    conditions: {CapacityKnown: False/NothingAllocatable}
  default/md-windows:
    annotations: {cpu: '4', memory: 15884Mi}
    labels: {kubernetes.io/os: windows}
    conditions: {CapacityKnown: True/Derived}
