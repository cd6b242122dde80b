{{- with .Values.metrics.grafanaDashboard }}
{{- if .enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- $own := dict "name" (print (include "nodecast.fullname" $) "-dashboard") "labels" .labels }}
  {{- merge $own (include "nodecast.metadata" $ | fromYaml) | toYaml | nindent 2 }}
data:
  nodecast.json: {{ $.Files.Get "files/dashboard.json" | quote }}
{{- end }}
{{- end }}
