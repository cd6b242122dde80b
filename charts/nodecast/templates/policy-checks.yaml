{{- /* What values.schema.json cannot check. */}}
{{- $spec := .Values.policy.spec | default dict }}
{{- if and .Values.policy.create $spec.bounds }}
{{- if and (hasKey $spec.bounds "min") (hasKey $spec.bounds "max") (gt (int64 $spec.bounds.min) (int64 $spec.bounds.max)) }}
{{- fail "policy.spec.bounds: min must not be greater than max" }}
{{- end }}

{{- /* When Helm reuses values, a null removes the key before the schema sees it. Only the stored policy shows the loss. */}}
{{- if and (not $spec.selector) (.Capabilities.APIVersions.Has "nodecast.dev/v1alpha1/ClusterSizingPolicy") }}
{{- $name := include "nodecast.uniqueName" . }}
{{- if lookup "nodecast.dev/v1alpha1" "ClusterSizingPolicy" "" $name | dig "spec" "selector" dict }}
{{- $remedy := printf `kubectl patch clustersizingpolicy %s --type merge --patch '{"spec": {"selector": null}}'` $name }}
{{- fail (printf "policy.spec has lost its selector, and would give bounds to every group. If you mean that, run this first:\n\n%s\n" $remedy) }}
{{- end }}
{{- end }}
{{- end }}
