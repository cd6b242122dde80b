# Rancher makes these CRDs at run time, so there are none to check the objects against.
crds: []
groups:
  default/md-ec2:
    annotations: {cpu: '4', memory: 16Gi, ephemeral-disk: 15564Mi}
    labels: {kubernetes.io/arch: arm64, pool: a, node.kubernetes.io/instance-type: null}
    taints: ['a:NoExecute']
    noFindings: [ForecastIncomplete]
  default/md-vsphere:
    annotations: {cpu: '6', memory: 12Gi, ephemeral-disk: 19Gi}
    findings: [ForecastIncomplete]
