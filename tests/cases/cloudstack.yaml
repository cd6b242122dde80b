apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: CloudStackMachineTemplate
metadata: {name: v1beta1, namespace: default}
spec: {template: {spec: {offering: {name: Custom}, template: {name: image},
  details: {cpuNumber: "4", memory: "8192", rootdisksize: "40"}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: v1beta1, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: v1beta1}}, template: {metadata: {labels: {group: v1beta1}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: CloudStackMachineTemplate, name: v1beta1}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: CloudStackMachineTemplate
metadata: {name: v1beta2, namespace: default}
spec: {template: {spec: {offering: {name: Custom}, template: {name: image},
  details: {cpuNumber: "4", memory: "8192", rootdisksize: "40"}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: v1beta2, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: v1beta2}}, template: {metadata: {labels: {group: v1beta2}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: CloudStackMachineTemplate, name: v1beta2}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: CloudStackMachineTemplate
metadata: {name: v1beta3, namespace: default}
spec: {template: {spec: {offering: {name: Custom}, template: {name: image},
  details: {cpuNumber: "4", memory: "8192", rootdisksize: "40"}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: v1beta3, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: v1beta3}}, template: {metadata: {labels: {group: v1beta3}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: CloudStackMachineTemplate, name: v1beta3}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: CloudStackMachineTemplate
metadata: {name: unknown, namespace: default}
spec: {template: {spec: {offering: {name: Large}, template: {name: image}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: unknown, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: unknown}}, template: {metadata: {labels: {group: unknown}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: CloudStackMachineTemplate, name: unknown}}}}
---
apiVersion: nodecast.dev/v1alpha1
kind: InstanceCatalog
metadata: {name: offerings}
spec: {kinds: [CloudStackMachineTemplate], instanceTypes: {Medium Instance: {capacity: {cpu: "2", memory: 6Gi}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: CloudStackMachineTemplate
metadata: {name: listed, namespace: default}
spec: {template: {spec: {offering: {name: Medium Instance}, template: {name: image},
  diskOffering: {name: data, customSizeInGB: 500, mountPath: /data, device: /dev/vdb, filesystem: ext4, label: data}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: listed, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: listed}}, template: {metadata: {labels: {group: listed}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: CloudStackMachineTemplate, name: listed}}}}
