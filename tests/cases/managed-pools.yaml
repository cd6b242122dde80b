apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSAMachinePool
metadata: {name: rosa, namespace: default}
spec: {nodePoolName: rosa, instanceType: m5.xlarge, availabilityZone: us-east-1a, labels: {team: a},
  taints: [{key: a, value: b, effect: NoSchedule}]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: rosa, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ROSAMachinePool, name: rosa}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPManagedMachinePool
metadata: {name: gke, namespace: default}
spec: {machineType: n2-standard-4}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: GKEConfigTemplate
metadata: {name: gke, namespace: default}
spec: {template: {}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: GKEConfig
metadata: {name: gke, namespace: default}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: gke, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: GKEConfig, name: gke}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPManagedMachinePool, name: gke}}}}
