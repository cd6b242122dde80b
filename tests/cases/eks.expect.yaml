crds: [core-v1.13, eks, aws]
groups:
  default/md-eks:
    annotations: {cpu: 3920m, memory: 15391Mi, maxPods: '58'}
    labels: {team: a}
    taints: ['a=b:NoSchedule']
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/mp-eks:
    annotations: {cpu: 3920m, memory: 15391Mi}
    conditions: {CapacityKnown: True/Derived}
  default/md-nodeadm:
    annotations: {cpu: 3900m, maxPods: '29'}
    labels: {team: a}
    taints: ['a=b:NoSchedule']
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/mp-nodeadm:
    annotations: {cpu: 3920m, maxPods: '58'}
    conditions: {CapacityKnown: True/Derived}
