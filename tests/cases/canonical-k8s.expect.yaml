crds: [core-v1.13, canonical-k8s, aws]
groups:
  default/md-flags:
    annotations: {cpu: '3', memory: 16284Mi, ephemeral-disk: 99Gi, maxPods: '60'}
    labels: {team: a}
    taints: []
    conditions: {CapacityKnown: True/Derived}
  default/mp-flags:
    annotations: {cpu: '4', maxPods: '110'}
    taints: ['a=b:NoSchedule']
    conditions: {CapacityKnown: True/Derived}
