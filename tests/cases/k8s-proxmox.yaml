apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: ProxmoxMachineTemplate
metadata: {name: defaults, namespace: default}
spec: {template: {spec: {image: {url: "http://images.example/node.img"}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: defaults, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: defaults}}, template: {metadata: {labels: {group: defaults}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ProxmoxMachineTemplate, name: defaults}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: ProxmoxMachineTemplate
metadata: {name: sockets, namespace: default}
spec: {template: {spec: {image: {url: "http://images.example/node.img"},
  hardware: {cpu: 4, sockets: 2, memory: 8192, disk: 1T}, options: {arch: aarch64}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: sockets, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: sockets}}, template: {metadata: {labels: {group: sockets}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ProxmoxMachineTemplate, name: sockets}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: ProxmoxMachineTemplate
metadata: {name: plugged, namespace: default}
spec: {template: {spec: {image: {url: "http://images.example/node.img"}, hardware: {cpu: 8, disk: +10G},
  options: {vcpus: 3, osType: win11}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: plugged, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: plugged}}, template: {metadata: {labels: {group: plugged}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ProxmoxMachineTemplate, name: plugged}}}}
