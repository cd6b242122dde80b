{{- define "nodecast.alerts" }}
{{- $own := printf "job=%q,namespace=%q" (include "nodecast.fullname" $) $.Release.Namespace }}
{{- /* Prometheus gives the group's namespace this name, since its target has a namespace too. */}}
{{- $by := "exported_namespace, kind, name, cluster, reason" }}
{{- $group := "{{ $labels.kind }} {{ $labels.exported_namespace }}/{{ $labels.name }} of Cluster {{ $labels.cluster }}" }}
- alert: NodecastNoLeader
  expr: absent(nodecast_leader{ {{- $own -}} } == 1)
  for: 10m
  labels: {severity: warning}
  annotations: {summary: No replica of nodecast is writing. Check its pods and their logs.}
- alert: NodecastInvalidBounds
  expr: max by ({{ $by }}) (nodecast_group_problem{ {{- $own -}} ,reason="InvalidBounds"})
  for: 5m
  labels: {severity: critical}
  annotations: {summary: "The bounds of {{ $group }} are invalid, and hide every group from the autoscaler."}
- alert: NodecastScaleUpStalled
  expr: max by ({{ $by }}) (nodecast_group_problem{ {{- $own -}} ,reason="ScaleUpStalled"})
  # The finding has already waited ten minutes, and the autoscaler gives the Machine up after fifteen.
  keep_firing_for: 30m
  labels: {severity: warning}
  annotations: {summary: "{{ $group }} has lacked a node for ten minutes. Its NodeGroupSizing says why, under lastScaleUpFailure."}
- alert: NodecastRolloutAtRisk
  expr: max by ({{ $by }}) (nodecast_group_problem{ {{- $own -}} ,reason="RolloutAtRisk"})
  # The autoscaler starts to lower the replicas after fifteen minutes.
  for: 5m
  labels: {severity: warning}
  annotations: {summary: "{{ $group }} can lose healthy Machines in its rollout. Its NodeGroupSizing says which min to set."}
- alert: NodecastStaleAnnotations
  expr: max by ({{ $by }}) (nodecast_group_problem{ {{- $own -}} ,reason="StaleAnnotations"})
  for: 10m
  labels: {severity: warning}
  annotations: {summary: "{{ $group }} is autoscaled by an outdated size. Select it with a policy again."}
- alert: NodecastGroupsNotReady
  expr: max by ({{ $by }}) (nodecast_group_problem{ {{- $own -}} ,reason!~"InvalidBounds|ScaleUpStalled|RolloutAtRisk|StaleAnnotations"})
  for: 30m
  labels: {severity: warning}
  annotations: {summary: "{{ $group }} says {{ "{{ $labels.reason }}" }}. Its NodeGroupSizing has the remedy."}
- alert: NodecastProblemsOmitted
  expr: max(nodecast_group_problems_omitted{ {{- $own -}} }) > 0
  for: 30m
  labels: {severity: warning}
  annotations: {summary: More groups have a problem than the alerts can name. Run nodecast plan -A --problems.}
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

{{/* The place in the manual for the alert of this name. One alert covers many reasons, and each reason has a heading. */}}
{{- define "nodecast.runbook" -}}
{{- if eq . "NodecastGroupsNotReady" -}}
reference/codes.md#{{ "{{ $labels.reason | toLower }}" }}
{{- else -}}
monitoring.md#{{ lower . }}
{{- end }}
{{- end }}
