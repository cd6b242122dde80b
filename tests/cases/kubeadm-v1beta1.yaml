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
kind: KubeadmConfigTemplate
metadata: {name: flags, namespace: default}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {node-labels: "team=a",
  max-pods: "60", kube-reserved: "cpu=200m,memory=1Gi,ephemeral-storage=5Gi", system-reserved: "cpu=300m,memory=512Mi",
  eviction-hard: "memory.available<512Mi,nodefs.available<5%"}, taints: [{key: a, value: b, effect: NoSchedule}]}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: flags, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: flags}}, template: {metadata: {labels: {group: flags}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: flags}},
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: config-flag, namespace: default}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {config: "/etc/kubelet.yaml"}}},
  files: [{path: /etc/kubelet.yaml, content: "maxPods: 220"}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: config-flag, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: config-flag}}, template: {metadata: {labels: {group: config-flag}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: config-flag}},
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate, name: machine}}}}
---
# 4 CPUs, 16384Mi and 100Gi.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachinePool
metadata: {name: machine, namespace: default}
spec: {minSize: 0, maxSize: 3, awsLaunchTemplate: {instanceType: m5.xlarge, rootVolume: {size: 100}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata: {name: plain, namespace: default}
spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {max-pods: "40"}}, patches: {directory: /p}},
  files: [{path: /p/kubeletconfiguration.yaml, content: "kubeReserved: {cpu: 1}"}]}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachinePool
metadata: {name: plain, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {configRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfig, name: plain}},
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachinePool, name: machine}}}}
