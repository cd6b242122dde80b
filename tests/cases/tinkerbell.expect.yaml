crds: [core-v1.13, tinkerbell]
groups:
  default/md-metal:
    conditions: {CapacityKnown: False/NoCapacitySource}
