apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: Metal3MachineTemplate
metadata: {name: v1beta1, namespace: default}
spec: {template: {spec: {image: {url: "http://images.example/node.raw", checksum: "http://images.example/node.sum"},
  hostSelector: {matchLabels: {size: large}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: v1beta1, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: v1beta1}}, template: {metadata: {labels: {group: v1beta1}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: Metal3MachineTemplate, name: v1beta1}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: Metal3MachineTemplate
metadata: {name: v1beta2, namespace: default}
spec: {template: {spec: {image: {url: "http://images.example/node.raw", checksum: "http://images.example/node.sum"},
  hostSelector: {matchLabels: {size: large}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: v1beta2, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: v1beta2}}, template: {metadata: {labels: {group: v1beta2}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: Metal3MachineTemplate, name: v1beta2}}}}
