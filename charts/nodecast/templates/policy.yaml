{{- /*
Helm cannot create an object in the same step as its CRD. So the install that brings the CRD makes the policy in a hook,
marked as the release's own, and the next upgrade adopts it. That first revision's manifest lacks the policy, and a
rollback to it would delete the policy but for "keep". policy-removal.yaml deletes it when that is meant.
*/}}
{{- if .Values.policy.create }}
apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata:
  name: {{ include "nodecast.uniqueName" . | quote }}
  labels:
    {{- include "nodecast.labels" . | nindent 4 }}
  {{- if include "nodecast.helmManagesPolicy" . }}
  annotations:
    helm.sh/resource-policy: keep
    {{- if include "nodecast.policyNeedsHooks" . }}
    {{- /* Helm 4 applies a hook to the object that is there, so a rollback can restore the spec. Helm 3 can only create. */}}
    helm.sh/hook: post-install,post-upgrade{{ if semverCompare ">=4.0.0-0" .Capabilities.HelmVersion.Version }},post-rollback{{ end }}
    {{- /* Any value overrides the default, which deletes the object first. */}}
    helm.sh/hook-delete-policy: never
    meta.helm.sh/release-name: {{ .Release.Name | quote }}
    meta.helm.sh/release-namespace: {{ .Release.Namespace | quote }}
    {{- end }}
  {{- end }}
spec:
  {{- toYaml .Values.policy.spec | nindent 2 }}
{{- end }}
