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
        {{- include "nodecast.alerts" $ | trim | nindent 8 }}
{{- end }}
{{- end }}
