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
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: EKSConfigTemplate
metadata: {name: eks, namespace: default}
spec: {template: {spec: {kubeletExtraArgs: {max-pods: "58", node-labels: team=a,
  register-with-taints: "a=b:NoSchedule"}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: eks, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: eks}}, template: {metadata: {labels: {group: eks}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: EKSConfigTemplate, name: eks}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
# 4 CPUs, 16384Mi and 100Gi.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachinePool
metadata: {name: machine, namespace: default}
spec: {minSize: 0, maxSize: 3, awsLaunchTemplate: {instanceType: m5.xlarge, rootVolume: {size: 100}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: EKSConfig
metadata: {name: eks, namespace: default}
spec: {kubeletExtraArgs: {kube-reserved: "cpu=80m,memory=893Mi"}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: eks, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: EKSConfig, name: eks}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachinePool, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: NodeadmConfigTemplate
metadata: {name: nodeadm, namespace: default}
spec: {template: {spec: {kubelet: {flags: [--node-labels=team=a, --max-pods=29],
  config: {maxPods: 58, kubeReserved: {cpu: 100m}, registerWithTaints: [{key: a, value: b, effect: NoSchedule}]}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: nodeadm, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: nodeadm}}, template: {metadata: {labels: {group: nodeadm}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: NodeadmConfigTemplate, name: nodeadm}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: NodeadmConfig
metadata: {name: nodeadm, namespace: default}
spec: {kubelet: {config: {maxPods: 58}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: nodeadm, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: NodeadmConfig, name: nodeadm}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachinePool, name: machine}}}}
