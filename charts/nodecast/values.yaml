image:
  # Required. The chart that release/run packages has it filled in.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  # Replaces the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One writes; the others stand by with a warm index.
replicaCount: 2

# Look only at these namespaces, with Roles in place of cluster-wide rights. Default: all.
namespaces: []
# With `namespaces`, also read the Deployments of these, because autoscalers run there.
autoscalerNamespaces: []
# Look only at groups whose cluster.x-k8s.io/watch-filter label has this value.
watchFilter: ""
# Let policies learn from real nodes. This grants get on every Secret in scope: see docs/security.md.
learnFromNodes: false
# Learn only from workload clusters whose API servers are in these networks, as CIDRs. Default: any.
learnAllowedNetworks: []
# text or json.
logFormat: text
extraArgs: []
extraEnv: []

crds:
  # Turn off for every release but one, if there are several.
  enabled: true
  # Keep the CRDs, and so every policy, on uninstall.
  keep: true
  # Have the API server refuse an older CRD that would erase fields from stored policies, profiles or catalogs.
  guard: true

# A first ClusterSizingPolicy. Without any policy, nodecast only observes.
policy:
  create: false
  spec: {}

serviceAccount:
  create: true
  # Default: the release's full name.
  name: ""
  annotations: {}

rbac:
  create: true
  # API groups of further providers, whose objects nodecast may then read.
  extraReadGroups: []
  # Let it read Deployments and ask about their rights, to see the autoscalers: see docs/security.md.
  readAutoscalers: true
  # Let the view role, and so edit and admin, read nodecast's objects.
  aggregateToView: true

# Enough for 10,000 groups: see docs/reference/figures.md.
resources:
  requests:
    cpu: 20m
    memory: 80Mi
  limits:
    memory: 192Mi

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# Lets the pod reach only DNS, the API server and learnAllowedNetworks: see docs/security.md.
networkPolicy:
  enabled: false
  # The CIDRs of the API server's endpoints. Required.
  apiServerNetworks: []
  # The peers that may scrape metrics. Default: none.
  metricsFrom: []
  extraEgress: []

podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
# Default: prefer a different node for each replica.
affinity: {}
topologySpreadConstraints: []

metrics:
  # "[::]" in an IPv6 cluster.
  host: 0.0.0.0
  port: 8080
  # These two need the Prometheus Operator's CRDs.
  serviceMonitor:
    enabled: false
    interval: 60s
    labels: {}
  prometheusRule:
    enabled: false
    labels: {}
    # Where the folder docs can be read. With it, each alert has a runbook_url. release/run fills it in from --source-url.
    docsUrl: ""
  # A ConfigMap for Grafana's sidecar, which finds it by these labels.
  grafanaDashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}

nameOverride: ""
fullnameOverride: ""
