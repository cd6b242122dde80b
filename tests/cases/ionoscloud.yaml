apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: IonosCloudMachineTemplate
metadata: {name: defaults, namespace: default}
spec: {template: {spec: {datacenterID: 11111111-2222-4333-8444-555555555555, disk: {image: {id: image}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: defaults, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: defaults}}, template: {metadata: {labels: {group: defaults}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IonosCloudMachineTemplate, name: defaults}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: IonosCloudMachineTemplate
metadata: {name: vcpu, namespace: default}
spec: {template: {spec: {datacenterID: 11111111-2222-4333-8444-555555555555, type: VCPU, numCores: 4, memoryMB: 8192,
  disk: {sizeGB: 50, image: {id: image}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: vcpu, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: vcpu}}, template: {metadata: {labels: {group: vcpu}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IonosCloudMachineTemplate, name: vcpu}}}}
