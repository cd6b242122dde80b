{{- with .Values.metrics.serviceMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- merge (include "nodecast.metadata" $ | fromYaml) (dict "labels" .labels) | toYaml | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "nodecast.selectorLabels" $ | nindent 6 }}
  endpoints:
    - {port: http, interval: {{ .interval | quote }}}
{{- end }}
{{- end }}
{{- with .Values.metrics.prometheusRule }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- merge (include "nodecast.metadata" $ | fromYaml) (dict "labels" .labels) | toYaml | nindent 2 }}
spec:
  groups:
    - name: nodecast
      rules:
        {{- $alerts := include "nodecast.alerts" $ | fromYamlArray }}
        {{- with .docsUrl }}
        {{- $docs := trimSuffix "/" . }}
        {{- range $alerts }}
        {{- $_ := set .annotations "runbook_url" (print $docs "/" (include "nodecast.runbook" .alert)) }}
        {{- end }}
        {{- end }}
        {{- toYaml $alerts | nindent 8 }}
{{- end }}
{{- end }}
