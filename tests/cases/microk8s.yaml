apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {}
---
# 4 CPUs, 16384Mi and 100Gi.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: machine, namespace: default}
spec: {template: {spec: {instanceType: m5.xlarge, rootVolume: {size: 100}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: MicroK8sConfigTemplate
metadata: {name: flags, namespace: default}
spec: {template: {spec: {initConfiguration: {extraKubeletArgs: [--max-pods 60, --node-labels=team=a,
  "--register-with-taints=a=b:NoSchedule"]}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: flags, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: flags}}, template: {metadata: {labels: {group: flags}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: MicroK8sConfigTemplate, name: flags}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
# 4 CPUs, 16384Mi and 100Gi.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachinePool
metadata: {name: machine, namespace: default}
spec: {minSize: 0, maxSize: 3, awsLaunchTemplate: {instanceType: m5.xlarge, rootVolume: {size: 100}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: MicroK8sConfig
metadata: {name: flags, namespace: default}
spec: {initConfiguration: {extraKubeletArgs: [--kube-reserved=cpu=250m]}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: flags, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: MicroK8sConfig, name: flags}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachinePool, name: machine}}}}
