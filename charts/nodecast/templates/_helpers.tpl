{{- define "nodecast.name" -}}
{{ default .Chart.Name .Values.nameOverride | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* Also a Service's name, which must start with a letter and have no dot. */}}
{{- define "nodecast.fullname" -}}
{{- $name := include "nodecast.name" . -}}
{{- $full := .Values.fullnameOverride | default (ternary .Release.Name (printf "%s-%s" .Release.Name $name) (contains $name .Release.Name)) -}}
{{ regexReplaceAll "^([0-9])" ($full | replace "." "-") "r${1}" | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* For what lives outside the release's namespace, where a namesake release may exist. */}}
{{- define "nodecast.uniqueName" -}}
{{ include "nodecast.fullname" . }}.{{ .Release.Namespace }}
{{- end }}

{{- define "nodecast.serviceAccountName" -}}
{{ .Values.serviceAccount.name | default (ternary (include "nodecast.fullname" .) "default" .Values.serviceAccount.create) }}
{{- end }}

{{/* Charts before 0.3.0 had the default "nodecast", which --reuse-values carries over. */}}
{{- define "nodecast.image" -}}
{{- $key := print (ternary "" (print .Chart.Name ".") .Chart.IsRoot) "image.repository" }}
{{- with .Values.image }}
{{- $repository := required (printf "%s is required. Push an image with release/run, and add --set %s=REGISTRY/nodecast" $key $key) .repository }}
{{- if and (eq $repository "nodecast") (ne .pullPolicy "Never") }}
{{- fail (printf "%s is \"nodecast\", a name on Docker Hub that is not this project's. Add --set %s=REGISTRY/nodecast, or set the pullPolicy to Never if the nodes have the image" $key $key) }}
{{- end }}
{{- print $repository (ternary (print ":" (.tag | default $.Chart.AppVersion)) (print "@" .digest) (empty .digest)) }}
{{- end }}
{{- end }}

{{/* Not empty if the value is on. An upgrade from 0.2.0 with --reuse-values lacks these two, and gets their defaults. */}}
{{- define "nodecast.readsAutoscalers" -}}
{{- if dig "readAutoscalers" true .Values.rbac }}true{{ end }}
{{- end }}

{{- define "nodecast.guardsCrds" -}}
{{- if dig "guard" true .Values.crds }}true{{ end }}
{{- end }}

{{/* These two are what the controller's pods share with that of `helm test`. */}}
{{- define "nodecast.podSettings" -}}
serviceAccountName: {{ include "nodecast.serviceAccountName" . | quote }}
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" }}
{{- with get $.Values $field }}
{{ toYaml (dict $field .) }}
{{- end }}
{{- end }}
{{- end }}

{{- define "nodecast.containerSettings" -}}
image: {{ include "nodecast.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- with .Values.extraEnv }}
env:
  {{- toYaml . | nindent 2 }}
{{- end }}
resources:
  {{- toYaml .Values.resources | nindent 2 }}
securityContext:
  {{- toYaml .Values.securityContext | nindent 2 }}
{{- end }}

{{- define "nodecast.selectorLabels" -}}
app.kubernetes.io/name: {{ include "nodecast.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "nodecast.labels" -}}
{{ include "nodecast.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | trunc 63 | quote }}
{{- end }}

{{- define "nodecast.metadata" -}}
name: {{ include "nodecast.fullname" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "nodecast.labels" . | nindent 2 }}
{{- end }}

{{/* A role and its binding. Takes root, name, rules and, for a Role, namespace. */}}
{{- define "nodecast.grant" -}}
{{- $kind := ternary "Role" "ClusterRole" (hasKey . "namespace") -}}
{{- range $suffix := list "" "Binding" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}{{ $suffix }}
metadata:
  name: {{ $.name | quote }}
  {{- with $.namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels:
    {{- include "nodecast.labels" $.root | nindent 4 }}
{{- if $suffix }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $.name | quote }}}
subjects:
  - kind: ServiceAccount
    name: {{ include "nodecast.serviceAccountName" $.root | quote }}
    namespace: {{ $.root.Release.Namespace | quote }}
{{- else }}
rules:
  {{- $.rules | trim | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}

{{/* Not empty if the API server serves ClusterSizingPolicies. */}}
{{- define "nodecast.policiesAreServed" -}}
{{- if .Capabilities.APIVersions.Has "nodecast.dev/v1alpha1/ClusterSizingPolicy" }}true{{ end }}
{{- end }}

{{/*
Not empty if Helm is about to create the first policy together with its CRD, which takes hooks. A lookup finds nothing
under `helm template`, whose output goes to tools that would apply the hooks as ordinary objects.
*/}}
{{- define "nodecast.policyNeedsHooks" -}}
{{- if and .Values.policy.create (not (include "nodecast.policiesAreServed" .)) }}
{{- if lookup "v1" "Namespace" "" "kube-system" }}true{{ end }}
{{- end }}
{{- end }}

{{/* Not empty if the release has a policy and Helm itself installs it, as opposed to `helm template`. */}}
{{- define "nodecast.helmManagesPolicy" -}}
{{- if not (include "nodecast.policiesAreServed" .) }}
{{- include "nodecast.policyNeedsHooks" . }}
{{- else if .Values.policy.create }}
{{- if lookup "nodecast.dev/v1alpha1" "ClusterSizingPolicy" "" "" }}true{{ end }}
{{- end }}
{{- end }}
