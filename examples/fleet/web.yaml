# An Arm instance type, looked up in the built-in catalog.
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: web
  labels: {autoscale: "true"}
spec:
  clusterName: demo
  selector:
    matchLabels: {pool: web}
  template:
    metadata:
      labels: {pool: web}
    spec:
      clusterName: demo
      version: v1.34.1
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: web}
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: web}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: web
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            - {name: node-labels, value: "pool=web"}
            - {name: kube-reserved, value: "cpu=100m,memory=512Mi"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata:
  name: web
spec:
  template:
    spec:
      instanceType: m7g.xlarge
      rootVolume: {size: 100}
