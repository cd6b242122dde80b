apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: ScalewayMachineTemplate
metadata: {name: x86, namespace: default}
spec: {template: {spec: {image: {name: image}, commercialType: POP2-HM-4C-32G}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: x86, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: x86}}, template: {metadata: {labels: {group: x86}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ScalewayMachineTemplate, name: x86}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ScalewayMachineTemplate
metadata: {name: arm, namespace: default}
spec: {template: {spec: {image: {name: image}, commercialType: BASIC2-A2C-4G, rootVolume: {size: 50}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: arm, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: arm}}, template: {metadata: {labels: {group: arm}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ScalewayMachineTemplate, name: arm}}}}
---
# 24G is video memory.
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ScalewayMachineTemplate
metadata: {name: gpu, namespace: default}
spec: {template: {spec: {image: {name: image}, commercialType: L4-1-24G}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: gpu, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: gpu}}, template: {metadata: {labels: {group: gpu}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ScalewayMachineTemplate, name: gpu}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: ScalewayManagedMachinePool
metadata: {name: arm, namespace: default}
spec: {zone: fr-par-2, nodeType: COPARM1-8C-32G}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: arm, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ScalewayManagedMachinePool, name: arm}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ScalewayManagedMachinePool
metadata: {name: limited, namespace: default}
spec: {zone: fr-par-1, nodeType: pop2_2c_8g, rootVolumeSizeGB: 40, kubeletArgs: {maxPods: "50"}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: limited, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ScalewayManagedMachinePool, name: limited}}}}
