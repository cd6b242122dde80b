{{- if .Values.rbac.create }}
{{- $name := include "nodecast.uniqueName" . }}
# For people who run the commands. The chart binds neither role to anyone.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ print $name ".reader" | quote }}
  labels:
    {{- include "nodecast.labels" . | nindent 4 }}
rules:
  - apiGroups:
      - nodecast.dev
      - cluster.x-k8s.io
      - bootstrap.cluster.x-k8s.io
      - controlplane.cluster.x-k8s.io
      - infrastructure.cluster.x-k8s.io
      - vmware.infrastructure.cluster.x-k8s.io
      {{- range .Values.rbac.extraReadGroups }}
      - {{ . | quote }}
      {{- end }}
    resources: ["*"]
    verbs: [get, list]
  - apiGroups: [rke-machine.cattle.io, rke.cattle.io]
    resources: [amazonec2machinetemplates, rkebootstraptemplates, rkecontrolplanes, vmwarevspheremachinetemplates]
    verbs: [get, list]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list]
  # These show the autoscalers, what they may do, and whether the controller has a leader.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings, clusterroles, rolebindings, roles]
    verbs: [get, list]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list]
  # A provider's Warning may be all that is left of a Machine that failed.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
---
# A Cluster's kubeconfig Secret makes its reader that Cluster's administrator, and RBAC cannot tell
# it from other Secrets. So this right is a role of its own.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ print $name ".kubeconfig-reader" | quote }}
  labels:
    {{- include "nodecast.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
{{- end }}
