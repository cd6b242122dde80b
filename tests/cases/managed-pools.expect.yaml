# The tests have no upstream CRDs for ROSA and GKEConfig to check the objects against.
crds: []
groups:
  default/mp-rosa:
    annotations: {cpu: '4', ephemeral-disk: 270Gi}
    labels: {team: a, topology.kubernetes.io/zone: us-east-1a}
    taints: ['a=b:NoSchedule']
    findings: [ForecastIncomplete]
  default/mp-gke:
    annotations: {cpu: 3920m}
    noFindings: [ForecastIncomplete]
