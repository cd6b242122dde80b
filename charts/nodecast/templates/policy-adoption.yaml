{{- /*
Without server-side apply, as in Helm 3, an upgrade that adopts a custom resource reports success and changes nothing in it.
The policy would miss its new spec for good, or the "keep" that saves it from a rollback. So such an upgrade is refused.
*/}}
{{- if and .Values.policy.create (include "nodecast.policiesAreServed" .) }}
{{- $name := include "nodecast.uniqueName" . }}
{{- with lookup "nodecast.dev/v1alpha1" "ClusterSizingPolicy" "" $name }}
{{- $annotations := .metadata.annotations | default dict }}
{{- $isKept := eq (get $annotations "helm.sh/resource-policy") "keep" }}
{{- $mayBeUntracked := or $isKept (hasKey $annotations "helm.sh/hook") }}

{{- $isServerSide := false }}
{{- range .metadata.managedFields }}
{{- if eq .operation "Apply" }}{{ $isServerSide = true }}{{ end }}
{{- end }}

{{- $deployment := lookup "apps/v1" "Deployment" $.Release.Namespace (include "nodecast.fullname" $) }}
{{- $isTracked := eq (dig "metadata" "annotations" "nodecast.dev/tracked-policy" "" $deployment) $name }}
{{- $spec := $.Values.policy.spec | default dict }}
{{- $isCurrent := and $isKept (eq (toJson .spec) (toJson $spec)) }}

{{- if and $mayBeUntracked (not $isTracked) (not $isServerSide) (not $isCurrent) }}
{{- $metadata := dict "name" $name "labels" .metadata.labels "annotations" (set $annotations "helm.sh/resource-policy" "keep") }}
{{- $policy := dict "apiVersion" .apiVersion "kind" .kind "metadata" $metadata "spec" $spec }}
{{- /* Unlike a patch, a replacement is refused if it has a field that the installed CRD lacks. */}}
{{- $remedy := printf "kubectl replace -f - <<'EOF'\n%s\nEOF\n" (toYaml $policy) }}
{{- fail (print "Without server-side apply, Helm cannot change the policy while it adopts it. Run this, and then run Helm again:\n\n" $remedy) }}
{{- end }}
{{- end }}
{{- end }}
