crds: [core-v1.13, k0smotron, aws]
groups:
  default/md-v1beta1:
    annotations: {cpu: '3', memory: 16284Mi, maxPods: '60'}
    labels: {team: a}
    taints: ['a=b:NoSchedule']
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/mp-v1beta1:
    annotations: {cpu: '4'}
    labels: {team: a, tier: b}
    conditions: {CapacityKnown: True/Derived}
    findings: [ForecastIncomplete]
  default/md-v1beta2:
    annotations: {cpu: '3', memory: 16284Mi, maxPods: '60'}
    labels: {team: a}
    taints: ['a=b:NoSchedule']
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/mp-v1beta2:
    annotations: {cpu: '4'}
    labels: {team: a, tier: b}
    conditions: {CapacityKnown: True/Derived}
    findings: [ForecastIncomplete]
