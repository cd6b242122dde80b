# GPUs and a taint that only the bootstrap config knows of.
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: gpu
  labels: {autoscale: "true"}
spec:
  clusterName: demo
  selector:
    matchLabels: {pool: gpu}
  template:
    metadata:
      labels: {pool: gpu}
    spec:
      clusterName: demo
      version: v1.34.1
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureMachineTemplate, name: gpu}
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: gpu}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: gpu
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            - {name: node-labels, value: "pool=gpu"}
          taints:
            - {key: nvidia.com/gpu, effect: NoSchedule}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata:
  name: gpu
spec:
  template:
    spec:
      vmSize: Standard_NC24ads_A100_v4
      osDisk: {osType: Linux, diskSizeGB: 256}
