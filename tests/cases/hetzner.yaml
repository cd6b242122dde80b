apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: HCloudMachineTemplate
metadata: {name: catalog, namespace: default}
spec: {template: {spec: {type: cpx31, imageName: image}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: catalog, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: catalog}}, template: {metadata: {labels: {group: catalog}}, spec: {
  clusterName: demo, failureDomain: fsn1, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: HCloudMachineTemplate, name: catalog}}}}
---
# The status has the decimal suffix, and no architecture.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: HCloudMachineTemplate
metadata: {name: status, namespace: default}
spec: {template: {spec: {type: cax99, imageName: image}}}
status: {capacity: {cpu: "32", memory: 64G}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: status, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: status}}, template: {metadata: {labels: {group: status}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: HCloudMachineTemplate, name: status}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: HetznerBareMetalMachineTemplate
metadata: {name: metal, namespace: default}
spec: {template: {spec: {installImage: {image: {path: /image.tar.gz},
  partitions: [{mount: /, fileSystem: ext4, size: all}]}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: metal, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: metal}}, template: {metadata: {labels: {group: metal}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: HetznerBareMetalMachineTemplate, name: metal}}}}
