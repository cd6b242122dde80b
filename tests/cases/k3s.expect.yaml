crds: [core-v1.13, k3s, aws]
groups:
  default/md-v1beta1:
    annotations: {cpu: 3500m, memory: 15104Mi, ephemeral-disk: 100Gi, maxPods: '60'}
    labels: {team: a}
    taints: ['a=b:NoSchedule']
    conditions: {CapacityKnown: True/Derived}
  default/mp-v1beta1:
    annotations: {cpu: '4', maxPods: '40'}
    labels: {team: a}
    taints: []
    conditions: {CapacityKnown: True/Derived}
  default/md-v1beta2:
    annotations: {cpu: 3500m, memory: 15104Mi, ephemeral-disk: 100Gi, maxPods: '60'}
    labels: {team: a}
    taints: ['a=b:NoSchedule']
    conditions: {CapacityKnown: True/Derived}
  default/mp-v1beta2:
    annotations: {cpu: '4', maxPods: '40'}
    labels: {team: a}
    taints: []
    conditions: {CapacityKnown: True/Derived}
