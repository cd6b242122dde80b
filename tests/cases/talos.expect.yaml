crds: [core-v1.13, talos, aws]
groups:
  default/md-data-v1alpha2:
    annotations: {cpu: 3950m, maxPods: '60'}
    labels: {team: a}
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/mp-data-v1alpha2:
    annotations: {cpu: 3950m, maxPods: '60'}
    labels: {team: a}
    conditions: {CapacityKnown: True/Derived}
  default/md-data-v1alpha3:
    annotations: {cpu: 3950m, maxPods: '60'}
    labels: {team: a}
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/mp-data-v1alpha3:
    annotations: {cpu: 3950m, maxPods: '60'}
    labels: {team: a}
    conditions: {CapacityKnown: True/Derived}
  default/md-data-unused:
    annotations: {cpu: 3950m, maxPods: '110'}
    labels: {team: null}
    conditions: {CapacityKnown: True/Derived}
  default/md-json:
    annotations: {cpu: 3500m, memory: 15260Mi}
    labels: {team: a, example.com/tier: b, old: null}
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
  default/md-order:
    annotations: {cpu: 2950m, maxPods: '70'}
    conditions: {CapacityKnown: True/Derived}
  default/md-delete:
    annotations: {cpu: 3950m, maxPods: '110'}
    labels: {team: a, old: null}
    conditions: {CapacityKnown: True/Derived}
  default/md-taints:
    annotations: {cpu: 3950m}
    taints: ['a=b:NoSchedule', 'c:NoExecute']
    conditions: {CapacityKnown: True/Derived}
  default/md-lists-append:
    annotations: {cpu: 3950m}
    taints: ['a=x:NoSchedule', 'b=x:NoSchedule']
    conditions: {CapacityKnown: True/Derived}
  default/md-documents:
    annotations: {cpu: 3950m, maxPods: '80'}
    labels: {team: a}
    conditions: {CapacityKnown: True/Derived}
