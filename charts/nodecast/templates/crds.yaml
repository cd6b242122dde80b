{{- /* The numbers of the version in a helm.sh/chart label. */}}
{{- define "nodecast.chartVersionOf" -}}
{{ dig "metadata" "labels" "helm.sh/chart" "" . | regexFind "[0-9]+[.][0-9]+[.][0-9]+" | default "0.0.0" }}
{{- end }}

{{- if .Values.crds.enabled }}
{{- /* As templates, so that an upgrade reaches them. The file is the output of `nodecast crds`. */}}
{{- range $text := rest (regexSplit "(?m)^---$" (.Files.Get "files/crds.yaml") -1) }}
{{- $crd := fromYaml $text }}
{{- $_ := set $crd.metadata "labels" (include "nodecast.labels" $ | fromYaml) }}
{{- if $.Values.crds.keep }}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
{{- end }}
{{- /* The API server erases the fields that a CRD does not know, so a newer chart's CRD stays as it is. */}}
{{- $installed := lookup $crd.apiVersion $crd.kind "" $crd.metadata.name }}
{{- if semverCompare (print ">" (include "nodecast.chartVersionOf" $crd)) (include "nodecast.chartVersionOf" $installed) }}
{{- $_ := set $crd "spec" $installed.spec }}
{{- $_ := mergeOverwrite $crd.metadata.labels (pick $installed.metadata.labels "helm.sh/chart" "app.kubernetes.io/version") }}
{{- end }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
