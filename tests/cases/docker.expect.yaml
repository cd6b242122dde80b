crds: [core-v1.13, docker]
groups:
  default/md-docker-v1beta1:
    conditions: {CapacityKnown: False/NoCapacitySource}
  default/md-docker-v1beta2:
    annotations: {cpu: '8', memory: 32Gi}
    conditions: {CapacityKnown: True/Derived}
  default/md-dev-v1beta1:
    conditions: {CapacityKnown: False/NoCapacitySource}
  default/md-dev-v1beta2:
    annotations: {cpu: '8', memory: 32Gi}
    conditions: {CapacityKnown: True/Derived}
  default/mp-docker-v1beta1:
    conditions: {CapacityKnown: False/NoCapacitySource}
  default/mp-docker-v1beta2:
    conditions: {CapacityKnown: False/NoCapacitySource}
  default/mp-dev:
    conditions: {CapacityKnown: False/NoCapacitySource}
