crds: [core-v1.10, aws]
groups:
  default/md-flags:
    annotations: {cpu: 3500m, memory: 14Gi, ephemeral-disk: 90Gi, maxPods: '60'}
    labels: {team: a}
    taints: ['a=b:NoSchedule']
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/md-config-flag:
    annotations: {cpu: '4', maxPods: '220'}
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/mp-plain:
    annotations: {cpu: '3', maxPods: '40'}
    conditions: {CapacityKnown: True/Derived}
