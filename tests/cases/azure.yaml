apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata: {name: gpu, namespace: default}
spec: {template: {spec: {vmSize: Standard_NC6s_v3, osDisk: {osType: Linux, diskSizeGB: 128}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: gpu, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: gpu}}, template: {metadata: {labels: {group: gpu}}, spec: {
  clusterName: demo, failureDomain: "1", bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureMachineTemplate, name: gpu}}}}
---
# The status counts the CPUs of the parent size.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata: {name: constrained, namespace: default}
spec: {template: {spec: {vmSize: Standard_E8-4s_v5, osDisk: {osType: Linux}}}}
status: {capacity: {cpu: "8", memory: 64Gi}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: constrained, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: constrained}}, template: {metadata: {labels: {group: constrained}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureMachineTemplate, name: constrained}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata: {name: windows, namespace: default}
spec: {template: {spec: {vmSize: standard_d2s_v3, osDisk: {osType: Windows}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: windows, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: windows}}, template: {metadata: {labels: {group: windows}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureMachineTemplate, name: windows}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachinePool
metadata: {name: scale-set, namespace: default}
spec: {location: westeurope, template: {vmSize: Standard_D4ps_v5, osDisk: {osType: Linux, diskSizeGB: 64}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: scale-set, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureMachinePool, name: scale-set}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedMachinePool
metadata: {name: aks, namespace: default}
spec: {mode: User, sku: Standard_D4s_v3, osDiskSizeGB: 90, osType: Windows, maxPods: 30, nodeLabels: {team: a},
  taints: [{key: a, value: b, effect: NoSchedule}]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: aks, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureManagedMachinePool, name: aks}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedMachinePool
metadata: {name: aks-chooses, namespace: default}
spec: {mode: System, sku: Standard_B2s, osDiskSizeGB: 0}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: aks-chooses, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureManagedMachinePool, name: aks-chooses}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: AzureASOManagedMachinePool
metadata: {name: aso-v1alpha1, namespace: default}
spec: {resources: [{apiVersion: containerservice.azure.com/v1api20240901, kind: ManagedClustersAgentPool,
  metadata: {name: pool}, spec: {vmSize: Standard_D2s_v3, osDiskSizeGB: 50, osType: Linux, maxPods: 60,
  nodeLabels: {team: a}, nodeTaints: ["a=b:NoExecute"]}}]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: aso-v1alpha1, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedMachinePool, name: aso-v1alpha1}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedMachinePool
metadata: {name: aso-v1beta1, namespace: default}
spec: {resources: [{apiVersion: containerservice.azure.com/v1api20240901, kind: ManagedClustersAgentPool,
  metadata: {name: pool}, spec: {vmSize: Standard_D2s_v3, osDiskSizeGB: 50, osType: Linux, maxPods: 60,
  nodeLabels: {team: a}, nodeTaints: ["a=b:NoExecute"]}}]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: aso-v1beta1, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedMachinePool, name: aso-v1beta1}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedMachinePool
metadata: {name: aso-empty, namespace: default}
spec: {resources: []}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: aso-empty, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedMachinePool, name: aso-empty}}}}
