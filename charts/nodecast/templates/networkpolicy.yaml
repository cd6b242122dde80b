{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- if not .apiServerNetworks }}
{{- fail "networkPolicy.apiServerNetworks is empty. List the networks of: kubectl get endpointslice kubernetes" }}
{{- end }}
{{- if and $.Values.learnFromNodes (not $.Values.learnAllowedNetworks) }}
{{- fail "learnAllowedNetworks is empty, so the NetworkPolicy would cut off learning. List the workload clusters' networks" }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "nodecast.metadata" $ | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "nodecast.selectorLabels" $ | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- with .metricsFrom }}
  ingress:
    - ports: [{port: http, protocol: TCP}]
      from: {{ toJson . }}
  {{- end }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to:
        {{- range concat .apiServerNetworks (ternary $.Values.learnAllowedNetworks list $.Values.learnFromNodes) }}
        - ipBlock: {cidr: {{ . | quote }}}
        {{- end }}
    {{- with .extraEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
{{- end }}
