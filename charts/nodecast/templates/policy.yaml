{{- /*
Helm cannot create an object in the same step as its CRD. So the install that brings the CRD makes the policy in a hook,
marked as the release's own, and the next upgrade adopts it. Helm does not track what a hook made; until then, removing
it takes another hook, which replaces it with a copy and then deletes that.
*/}}
{{- $name := include "nodecast.uniqueName" . }}
{{- $isServed := .Capabilities.APIVersions.Has "nodecast.dev/v1alpha1/ClusterSizingPolicy" }}
{{- $removeOn := "" }}
{{- $spec := .Values.policy.spec }}
{{- if .Values.policy.create }}
apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata:
  name: {{ $name | quote }}
  labels:
    {{- include "nodecast.labels" . | nindent 4 }}
  {{- if include "nodecast.policyNeedsHooks" . }}
  {{- $removeOn = "pre-delete" }}
  annotations:
    helm.sh/hook: post-install,post-upgrade
    meta.helm.sh/release-name: {{ .Release.Name | quote }}
    meta.helm.sh/release-namespace: {{ .Release.Namespace | quote }}
  {{- end }}
spec:
  {{- toYaml $spec | nindent 2 }}
{{- else if and $isServed .Release.IsUpgrade }}
{{- $stored := lookup "nodecast.dev/v1alpha1" "ClusterSizingPolicy" "" $name }}
{{- if dig "metadata" "annotations" "helm.sh/hook" "" $stored }}
{{- $spec = dig "spec" dict $stored }}
{{- $removeOn = "post-upgrade" }}
{{- end }}
{{- end }}
{{- with $removeOn }}
---
apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata:
  name: {{ $name | quote }}
  annotations:
    {{- /* After the controller has gone, unless the CRD goes with it. */}}
    helm.sh/hook: {{ ternary "post-delete" . (and (eq . "pre-delete") $.Values.crds.keep) }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  {{- toYaml $spec | nindent 2 }}
{{- end }}
