{{- /*
Helm never deletes the policy by itself, since it is marked "keep". These hooks do, on an uninstall and on an upgrade that
no longer asks for it. Each replaces the policy with one that selects nothing, and then deletes that. None runs on a rollback.
*/}}
{{- define "nodecast.policyRemoval" }}
---
apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata:
  name: {{ .name | quote }}
  annotations:
    helm.sh/hook: {{ .hook }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  selector:
    matchLabels:
      nodecast.dev/selects: nothing
{{- end }}

{{- $wanted := ternary (include "nodecast.uniqueName" .) "" (not (empty .Values.policy.create)) }}
{{- if include "nodecast.helmManagesPolicy" . }}
{{- /* After the controller has gone, unless the CRD goes with it. */}}
{{- include "nodecast.policyRemoval" (dict "name" $wanted "hook" (ternary "post-delete" "pre-delete" (not (empty .Values.crds.keep)))) }}
{{- end }}

{{- if and .Release.IsUpgrade (include "nodecast.policiesAreServed" .) }}
{{- /* The policy's name changes with fullnameOverride. A parent chart's own policies have the same release, but another chart. */}}
{{- range (lookup "nodecast.dev/v1alpha1" "ClusterSizingPolicy" "" "").items }}
{{- $annotations := .metadata.annotations | default dict }}
{{- if and
  (ne .metadata.name $wanted)
  (eq (get $annotations "meta.helm.sh/release-name") $.Release.Name)
  (eq (get $annotations "meta.helm.sh/release-namespace") $.Release.Namespace)
  (regexMatch (printf "^%s-v?[0-9]+[.]" $.Chart.Name) (dig "labels" "helm.sh/chart" "" .metadata))
}}
{{- include "nodecast.policyRemoval" (dict "name" .metadata.name "hook" "post-upgrade") }}
{{- end }}
{{- end }}
{{- end }}
