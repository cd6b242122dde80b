# Bare metal has no size in any template: it needs a policy, or one real node to learn from.
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: metal
  labels: {autoscale: "true"}
spec:
  clusterName: demo
  selector:
    matchLabels: {pool: metal}
  template:
    metadata:
      labels: {pool: metal}
    spec:
      clusterName: demo
      version: v1.34.1
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: Metal3MachineTemplate, name: metal}
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: metal}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: metal
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            - {name: node-labels, value: "pool=metal"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: Metal3MachineTemplate
metadata:
  name: metal
spec:
  template:
    spec:
      hostSelector:
        matchLabels: {rack: a}
