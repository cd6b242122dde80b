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
kind: K0sWorkerConfigTemplate
metadata: {name: v1beta1, namespace: default}
spec: {template: {spec: {args: [--labels=team=a, "--taints=a=b:NoSchedule",
  "--kubelet-extra-args='--max-pods=60 --kube-reserved=cpu=1'"]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: v1beta1, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: v1beta1}}, template: {metadata: {labels: {group: v1beta1}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: K0sWorkerConfigTemplate, name: v1beta1}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
# 4 CPUs, 16384Mi and 100Gi.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachinePool
metadata: {name: machine, namespace: default}
spec: {minSize: 0, maxSize: 3, awsLaunchTemplate: {instanceType: m5.xlarge, rootVolume: {size: 100}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: K0sWorkerConfig
metadata: {name: v1beta1, namespace: default}
spec: {args: [--labels=team=a, --labels=tier=b, --profile=large]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: v1beta1, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: K0sWorkerConfig, name: v1beta1}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachinePool, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: K0sWorkerConfigTemplate
metadata: {name: v1beta2, namespace: default}
spec: {template: {spec: {args: [--labels=team=a, "--taints=a=b:NoSchedule",
  "--kubelet-extra-args '--max-pods=60 --kube-reserved=cpu=1'"]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: v1beta2, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: v1beta2}}, template: {metadata: {labels: {group: v1beta2}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: K0sWorkerConfigTemplate, name: v1beta2}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: K0sWorkerConfig
metadata: {name: v1beta2, namespace: default}
spec: {args: [--labels=team=a, --labels=tier=b, --profile=large]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: v1beta2, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: K0sWorkerConfig, name: v1beta2}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachinePool, name: machine}}}}
