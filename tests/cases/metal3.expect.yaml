crds: [core-v1.13, metal3]
groups:
  default/md-v1beta1:
    conditions: {CapacityKnown: False/NoCapacitySource}
  default/md-v1beta2:
    conditions: {CapacityKnown: False/NoCapacitySource}
