crds: []
groups:
  default/md-gpu:
    annotations: {cpu: '4', labels: null}
    findings: [AdoptionWouldLose]
  default/md-plain:
    labels: {kubernetes.io/arch: amd64}
    noFindings: [AdoptionWouldLose]
  default/md-staged:
    annotations: {min: '0', max: '7'}
  default/md-not-staged:
    annotations: {min: null, max: null}
