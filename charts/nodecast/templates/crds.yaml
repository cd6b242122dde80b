{{- if .Values.crds.enabled }}
{{- /* As templates, so that an upgrade reaches them. The file is the output of `nodecast crds`. */}}
{{- range $text := rest (regexSplit "(?m)^---$" (.Files.Get "files/crds.yaml") -1) }}
{{- $crd := fromYaml $text }}
{{- $_ := set $crd.metadata "labels" (include "nodecast.labels" $ | fromYaml) }}
{{- if $.Values.crds.keep }}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
{{- end }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
