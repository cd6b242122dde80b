apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OscMachineTemplate
metadata: {name: defaults, namespace: default}
spec: {template: {spec: {node: {vm: {keypairName: key}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: defaults, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: defaults}}, template: {metadata: {labels: {group: defaults}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OscMachineTemplate, name: defaults}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OscMachineTemplate
metadata: {name: gpu, namespace: default}
spec: {template: {spec: {node: {vm: {keypairName: key, vmType: tinav6.c8r32p2, rootDisk: {rootDiskSize: 100},
  fGPU: {model: nvidia-p100}}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: gpu, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: gpu}}, template: {metadata: {labels: {group: gpu}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OscMachineTemplate, name: gpu}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OscMachineTemplate
metadata: {name: aws-name, namespace: default}
spec: {template: {spec: {node: {vm: {keypairName: key, vmType: m4.large}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: aws-name, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: aws-name}}, template: {metadata: {labels: {group: aws-name}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OscMachineTemplate, name: aws-name}}}}
