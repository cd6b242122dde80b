{{- /*
The API server erases from stored objects the fields that their CRD no longer has, and a policy that loses its selector
selects the fleet. No template runs on a rollback, and none can change an older chart, so the API server has to refuse.

autoscalersAreScoped may go. Its loss can only withhold bounds, and guarding it would fail every rollback to 0.2.0.
*/}}
{{- if and .Values.crds.enabled (include "nodecast.guardsCrds" .) }}
{{- $name := print (include "nodecast.uniqueName" .) ".crds" }}
{{- $metadata := dict "name" $name "labels" (include "nodecast.labels" . | fromYaml) }}
{{- if .Values.crds.keep }}
{{- $_ := set $metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  {{- toYaml $metadata | nindent 2 }}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [customresourcedefinitions]
        resourceNames:
          - clustersizingpolicies.nodecast.dev
          - instancecatalogs.nodecast.dev
          - providerprofiles.nodecast.dev
          - sizingpolicies.nodecast.dev
  variables:
    - name: before
      expression: dyn(oldObject).spec.versions.filter(v, v.storage)[0].schema.openAPIV3Schema.properties.spec.properties
    - name: after
      expression: dyn(object).spec.versions.filter(v, v.storage)[0].schema.openAPIV3Schema.properties.spec.properties
    - name: lostFields
      expression: variables.before.filter(field, !(field in variables.after) && field != 'autoscalersAreScoped')
    - name: lostInnerFields
      expression: >-
        variables.before.filter(field, field in variables.after)
        .map(field, variables.before[field].?properties.orValue({})
        .filter(inner, !(inner in variables.after[field].?properties.orValue({})))
        .map(inner, field + '.' + inner).join(', '))
        .filter(names, names != '')
  validations:
    - expression: size(variables.lostFields) == 0 && size(variables.lostInnerFields) == 0
      messageExpression: >-
        'this CRD is older than the installed one, and would erase these fields from stored objects: '
        + (variables.lostFields + variables.lostInnerFields).join(', ')
        + '. To go back, leave the CRDs alone: run helm upgrade with the older chart, your image.repository and --set crds.enabled=false'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  {{- toYaml $metadata | nindent 2 }}
spec:
  policyName: {{ $name | quote }}
  validationActions: [Deny]
{{- end }}
