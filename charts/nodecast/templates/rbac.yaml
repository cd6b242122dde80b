{{- define "nodecast.clusterRules" }}
# Contract labels, deprecation and the storage version are only in the CRD.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, list, watch]
- apiGroups: [nodecast.dev]
  resources: [clustersizingpolicies, instancecatalogs, providerprofiles]
  verbs: [get, list, watch]
- apiGroups: [nodecast.dev]
  resources: [clustersizingpolicies/status, instancecatalogs/status, providerprofiles/status]
  verbs: [update]
{{- if include "nodecast.readsAutoscalers" . }}
# It asks what the autoscalers' ServiceAccounts may do. A review stores nothing.
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- end }}
{{- end }}

{{- define "nodecast.autoscalerRules" }}
- apiGroups: [apps]
  resources: [deployments]
  verbs: [get, list, watch]
{{- end }}

{{- define "nodecast.namespacedRules" }}
{{- if include "nodecast.readsAutoscalers" . }}
{{- include "nodecast.autoscalerRules" . }}
{{- end }}
- apiGroups: [cluster.x-k8s.io]
  resources: [clusters]
  verbs: [get, list, watch]
- apiGroups: [cluster.x-k8s.io]
  resources: [machinedeployments, machinepools, machinesets]
  verbs: [get, list, watch, patch]
- apiGroups: [cluster.x-k8s.io]
  resources: [machinedeployments/status, machinepools/status, machinesets/status]
  verbs: [patch]
- apiGroups: [cluster.x-k8s.io]
  resources: [machinedeployments/scale, machinepools/scale, machinesets/scale]
  verbs: [update]
- apiGroups:
    - bootstrap.cluster.x-k8s.io
    - infrastructure.cluster.x-k8s.io
    - vmware.infrastructure.cluster.x-k8s.io
    {{- range .Values.rbac.extraReadGroups }}
    - {{ . | quote }}
    {{- end }}
  resources: ["*"]
  verbs: [get, list, watch]
- apiGroups: [rke-machine.cattle.io, rke.cattle.io]
  resources: [amazonec2machinetemplates, rkebootstraptemplates, vmwarevspheremachinetemplates]
  verbs: [get, list, watch]
- apiGroups: [nodecast.dev]
  resources: [sizingpolicies]
  verbs: [get, list, watch]
- apiGroups: [nodecast.dev]
  resources: [nodegroupsizings]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [nodecast.dev]
  resources: [nodegroupsizings/status, sizingpolicies/status]
  verbs: [update]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
{{- if .Values.learnFromNodes }}
- apiGroups: [cluster.x-k8s.io]
  resources: [machines]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [secrets]
  verbs: [get]
{{- end }}
{{- end }}

{{- define "nodecast.leaseRules" }}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "nodecast.fullname" . | quote }}]
  verbs: [get, update]
{{- end }}

{{- if .Values.rbac.create }}
{{- $name := include "nodecast.uniqueName" . }}
{{- $namespaced := include "nodecast.namespacedRules" . }}
{{- $clusterWide := print (include "nodecast.clusterRules" .) (ternary $namespaced "" (empty .Values.namespaces)) }}
{{- include "nodecast.grant" (dict "root" . "name" $name "rules" $clusterWide) }}
{{- range .Values.namespaces }}
{{- include "nodecast.grant" (dict "root" $ "name" $name "namespace" . "rules" $namespaced) }}
{{- end }}
{{- if and .Values.namespaces (include "nodecast.readsAutoscalers" .) }}
{{- range .Values.autoscalerNamespaces }}
{{- include "nodecast.grant" (dict "root" $ "name" (print $name ".autoscalers") "namespace" . "rules" (include "nodecast.autoscalerRules" $)) }}
{{- end }}
{{- end }}
{{- include "nodecast.grant" (dict "root" . "name" (print $name ".lease") "namespace" .Release.Namespace "rules" (include "nodecast.leaseRules" .)) }}
{{- if .Values.rbac.aggregateToView }}
---
# Writing a policy changes how machines are bought, so that right is never aggregated.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ print $name ".view" | quote }}
  labels:
    {{- include "nodecast.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [nodecast.dev]
    resources: [clustersizingpolicies, instancecatalogs, nodegroupsizings, providerprofiles, sizingpolicies]
    verbs: [get, list, watch]
{{- end }}
{{- end }}
