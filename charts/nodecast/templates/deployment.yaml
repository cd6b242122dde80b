apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "nodecast.metadata" . | nindent 2 }}
  {{- if and (include "nodecast.policiesAreServed" .) (include "nodecast.helmManagesPolicy" .) }}
  annotations:
    {{- /* Tells the next upgrade that this revision's manifest holds the policy: see policy-adoption.yaml. */}}
    nodecast.dev/tracked-policy: {{ include "nodecast.uniqueName" . | quote }}
  {{- end }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels:
      {{- include "nodecast.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "nodecast.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "nodecast.podSettings" . | nindent 6 }}
      {{- range $field := list "affinity" "topologySpreadConstraints" }}
      {{- with get $.Values $field }}
      {{- toYaml (dict $field .) | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if not .Values.affinity }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "nodecast.selectorLabels" . | nindent 20 }}
      {{- end }}
      containers:
        - name: nodecast
          {{- include "nodecast.containerSettings" . | nindent 10 }}
          args:
            - run
            - {{ printf "--http-address=%s:%v" .Values.metrics.host .Values.metrics.port | quote }}
            - --leader-elect
            - --lease-name={{ include "nodecast.fullname" . }}
            - --lease-namespace={{ .Release.Namespace }}
            - --log-format={{ .Values.logFormat }}
            {{- range .Values.namespaces }}
            - --namespace={{ . }}
            {{- end }}
            {{- range .Values.autoscalerNamespaces }}
            - --autoscaler-namespace={{ . }}
            {{- end }}
            {{- with .Values.watchFilter }}
            - --watch-filter={{ . }}
            {{- end }}
            {{- if .Values.learnFromNodes }}
            - --learn-from-nodes
            {{- end }}
            {{- range .Values.learnAllowedNetworks }}
            - {{ print "--learn-allowed-networks=" . | quote }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ . | quote }}
            {{- end }}
          ports:
            - {name: http, containerPort: {{ .Values.metrics.port }}}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
