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
{{- $own := printf "job=%q,namespace=%q" (include "nodecast.fullname" $) $.Release.Namespace }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- merge (include "nodecast.metadata" $ | fromYaml) (dict "labels" .labels) | toYaml | nindent 2 }}
spec:
  groups:
    - name: nodecast
      rules:
        - alert: NodecastNoLeader
          expr: absent(nodecast_leader{ {{- $own -}} } == 1)
          for: 10m
          labels: {severity: warning}
          annotations: {summary: No replica of nodecast is writing. Check its pods and their logs.}
        - alert: NodecastInvalidBounds
          expr: max(nodecast_findings{ {{- $own -}} ,code="InvalidBounds"}) > 0
          for: 5m
          labels: {severity: critical}
          annotations: {summary: A group's bounds are invalid and hide every group from the autoscaler. See kubectl get ngs -A.}
        - alert: NodecastGroupsNotReady
          expr: max by (reason) (nodecast_groups{ {{- $own -}} ,condition="Ready",status="False"}) > 0
          for: 30m
          labels: {severity: warning}
          annotations: {summary: Node groups are not Ready. See kubectl get ngs -A.}
        - alert: NodecastKindUnreadable
          expr: max by (group, kind) (nodecast_kind_healthy{ {{- $own -}} }) == 0
          for: 10m
          labels: {severity: warning}
          annotations: {summary: nodecast cannot list or watch a Kind. Its log says why.}
        - alert: NodecastWritesFailing
          expr: sum(increase(nodecast_errors_total{ {{- $own -}} ,operation="write"}[10m])) > 0
          for: 30m
          labels: {severity: warning}
          annotations: {summary: nodecast's writes keep failing. Its log says why.}
{{- end }}
{{- end }}
