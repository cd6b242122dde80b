apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: NutanixMachineTemplate
metadata: {name: spec, namespace: default}
spec: {template: {spec: {image: {type: name, name: image}, cluster: {type: name, name: pe}, systemDiskSize: 40Gi,
  vcpuSockets: 2, vcpusPerSocket: 3, memorySize: 12Gi, gpus: [{type: name, name: A40},
  {type: deviceID, deviceID: 8757}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: spec, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: spec}}, template: {metadata: {labels: {group: spec}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: NutanixMachineTemplate, name: spec}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: NutanixMachineTemplate
metadata: {name: status, namespace: default}
spec: {template: {spec: {image: {type: name, name: image}, cluster: {type: name, name: pe}, systemDiskSize: 40Gi,
  vcpuSockets: 4, vcpusPerSocket: 1, memorySize: 8Gi}}}
status: {capacity: {cpu: "4", memory: 8Gi}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: status, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: status}}, template: {metadata: {labels: {group: status}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: NutanixMachineTemplate, name: status}}}}
