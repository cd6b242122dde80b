apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: TinkerbellMachineTemplate
metadata: {name: metal, namespace: default}
spec: {template: {spec: {hardwareAffinity: {required: [{labelSelector: {matchLabels: {size: large}}}]}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: metal, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: metal}}, template: {metadata: {labels: {group: metal}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: TinkerbellMachineTemplate, name: metal}}}}
