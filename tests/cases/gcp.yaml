apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPMachineTemplate
metadata: {name: attached, namespace: default}
spec: {template: {spec: {instanceType: n1-standard-8, rootDeviceSize: 50,
  guestAccelerators: [{type: nvidia-tesla-t4, count: 2}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: attached, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: attached}}, template: {metadata: {labels: {group: attached}}, spec: {
  clusterName: demo, failureDomain: europe-west1-b, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPMachineTemplate, name: attached}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPMachineTemplate
metadata: {name: built-in, namespace: default}
spec: {template: {spec: {instanceType: g2-standard-24}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: built-in, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: built-in}}, template: {metadata: {labels: {group: built-in}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPMachineTemplate, name: built-in}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPMachineTemplate
metadata: {name: custom, namespace: default}
spec: {template: {spec: {instanceType: n2-custom-6-20480-ext}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: custom, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: custom}}, template: {metadata: {labels: {group: custom}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPMachineTemplate, name: custom}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPMachineTemplate
metadata: {name: shared-core, namespace: default}
spec: {template: {spec: {instanceType: e2-custom-small-3072}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: shared-core, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: shared-core}}, template: {metadata: {labels: {group: shared-core}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPMachineTemplate, name: shared-core}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPMachinePool
metadata: {name: arm, namespace: default}
spec: {instanceType: t2a-standard-4}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: arm, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPMachinePool, name: arm}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPManagedMachinePool
metadata: {name: defaults, namespace: default}
spec: {}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: defaults, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPManagedMachinePool, name: defaults}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPManagedMachinePool
metadata: {name: both, namespace: default}
spec: {instanceType: n2-standard-4, machineType: e2-medium, diskSizeGB: 70, diskSizeGb: 30, maxPodsPerNode: 32,
  kubernetesLabels: {team: a}, kubernetesTaints: [{key: a, value: b, effect: NoSchedule}]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: both, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPManagedMachinePool, name: both}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPManagedMachinePool
metadata: {name: custom, namespace: default}
spec: {machineType: custom-2-5120, diskSizeGb: 30}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: custom, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPManagedMachinePool, name: custom}}}}
