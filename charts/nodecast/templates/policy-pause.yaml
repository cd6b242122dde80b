{{- /*
Without --wait, Helm runs the first policy's hook the moment that it has sent the CRDs, often before a busy server serves
them. No hook can wait for that without a pod. So these empty ones run first, and take longer the busier the server is.
*/}}
{{- if include "nodecast.policyNeedsHooks" . }}
{{- range until 5 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ printf "%s-pause-%d" (include "nodecast.fullname" $) . | quote }}
  namespace: {{ $.Release.Namespace | quote }}
  annotations:
    helm.sh/hook: post-install,post-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded,hook-failed
{{- end }}
{{- end }}
