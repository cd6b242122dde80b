apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: nodecast.dev/v1alpha1
kind: InstanceCatalog
metadata: {name: plans}
spec: {kinds: [LinodeMachineTemplate], instanceTypes: {g6-standard-2: {capacity: {cpu: "2", memory: 4Gi}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: LinodeMachineTemplate
metadata: {name: listed, namespace: default}
spec: {template: {spec: {region: us-ord, type: g6-standard-2, osDisk: {size: 50G}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: listed, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: listed}}, template: {metadata: {labels: {group: listed}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: LinodeMachineTemplate, name: listed}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: LinodeMachineTemplate
metadata: {name: unknown, namespace: default}
spec: {template: {spec: {region: us-ord, type: g7-highmem-1}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: unknown, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: unknown}}, template: {metadata: {labels: {group: unknown}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: LinodeMachineTemplate, name: unknown}}}}
