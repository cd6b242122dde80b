apiVersion: v1
kind: Service
metadata:
  {{- include "nodecast.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "nodecast.selectorLabels" . | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.metrics.port }}, targetPort: http}
