# A size that stands in the template's spec.
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: batch
  labels: {autoscale: "true"}
spec:
  clusterName: demo
  selector:
    matchLabels: {pool: batch}
  template:
    metadata:
      labels: {pool: batch}
    spec:
      clusterName: demo
      version: v1.34.1
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachineTemplate, name: batch}
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: batch}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: batch
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            - {name: node-labels, value: "pool=batch"}
            - {name: max-pods, value: "60"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata:
  name: batch
spec:
  template:
    spec:
      template: node-image
      numCPUs: 8
      memoryMiB: 32768
      network:
        devices: [{networkName: vm}]
