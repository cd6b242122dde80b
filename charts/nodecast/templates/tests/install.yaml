{{- /*
For `helm test`. A lookup finds nothing under `helm template`, whose output goes to tools that would apply the Pod as an
ordinary object. The Pod lacks the selector's name label, so that the Service and the disruption budget pass it over.
*/}}
{{- if lookup "apps/v1" "Deployment" .Release.Namespace "" }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ print (include "nodecast.fullname" . | trunc 58 | trimSuffix "-") "-test" | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (omit (include "nodecast.labels" . | fromYaml) "app.kubernetes.io/name") .Values.podLabels | toYaml | nindent 4 }}
  annotations:
    {{- $hook := dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
    {{- merge $hook .Values.podAnnotations | toYaml | nindent 4 }}
spec:
  restartPolicy: Never
  {{- include "nodecast.podSettings" . | nindent 2 }}
  containers:
    - name: check
      {{- include "nodecast.containerSettings" . | nindent 6 }}
      args:
        - check
        - --lease={{ include "nodecast.fullname" . }}
        - --namespace={{ .Release.Namespace }}
{{- end }}
