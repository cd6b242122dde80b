apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: HarvesterMachineTemplate
metadata: {name: first, namespace: default}
spec: {template: {spec: {sshUser: admin, sshKeyPair: key, networks: [net], cpu: 2, memory: 4Gi,
  volumes: [{volumeType: image, imageName: image, volumeSize: 40Gi, bootOrder: 0}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: first, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: first}}, template: {metadata: {labels: {group: first}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: HarvesterMachineTemplate, name: first}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: HarvesterMachineTemplate
metadata: {name: ordered, namespace: default}
spec: {template: {spec: {sshUser: admin, sshKeyPair: key, networks: [net], cpu: 6, memory: 12Gi,
  volumes: [{volumeType: storageClass, volumeSize: 500Gi}, {volumeType: image, volumeSize: 9Gi, bootOrder: 2},
  {volumeType: image, volumeSize: 60Gi, bootOrder: 1}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: ordered, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: ordered}}, template: {metadata: {labels: {group: ordered}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: HarvesterMachineTemplate, name: ordered}}}}
