crds: [core-v1.13, ionoscloud]
groups:
  default/md-defaults:
    annotations: {cpu: '1', memory: 3Gi, ephemeral-disk: 20Gi}
    conditions: {CapacityKnown: True/Derived}
    findings: [ForecastIncomplete]
  default/md-vcpu:
    annotations: {cpu: '4', memory: 8Gi, ephemeral-disk: 50Gi}
    conditions: {CapacityKnown: True/Derived}
    noFindings: [ForecastIncomplete]
