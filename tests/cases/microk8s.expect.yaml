crds: [core-v1.13, microk8s, aws]
groups:
  default/md-flags:
    annotations: {cpu: '4', maxPods: '60'}
    labels: {team: a}
    taints: ['a=b:NoSchedule']
    conditions: {CapacityKnown: True/Derived}
  default/mp-flags:
    annotations: {cpu: 3750m, maxPods: '110'}
    conditions: {CapacityKnown: True/Derived}
