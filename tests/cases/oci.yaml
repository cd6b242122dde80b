apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: nodecast.dev/v1alpha1
kind: InstanceCatalog
metadata: {name: shapes}
spec: {kinds: [OCIMachineTemplate], instanceTypes: {VM.GPU.A10.2: {capacity: {cpu: "60", memory: 480Gi}},
  BM.GPU.MI300X.8: {capacity: {cpu: "224", memory: 2Ti}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OCIMachineTemplate
metadata: {name: x86, namespace: default}
spec: {template: {spec: {shape: VM.Standard.E4.Flex, shapeConfig: {ocpus: "2", memoryInGBs: "24"},
  bootVolumeSizeInGBs: "60"}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: x86, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: x86}}, template: {metadata: {labels: {group: x86}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OCIMachineTemplate, name: x86}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OCIMachineTemplate
metadata: {name: a1, namespace: default}
spec: {template: {spec: {shape: VM.Standard.A1.Flex, shapeConfig: {ocpus: "4", memoryInGBs: "24"}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: a1, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: a1}}, template: {metadata: {labels: {group: a1}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OCIMachineTemplate, name: a1}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OCIMachineTemplate
metadata: {name: a2, namespace: default}
spec: {template: {spec: {shape: VM.Standard.A2.Flex, shapeConfig: {ocpus: "4", memoryInGBs: "24"}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: a2, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: a2}}, template: {metadata: {labels: {group: a2}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OCIMachineTemplate, name: a2}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OCIMachineTemplate
metadata: {name: no-memory, namespace: default}
spec: {template: {spec: {shape: VM.Standard.E5.Flex, shapeConfig: {ocpus: "1"}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: no-memory, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: no-memory}}, template: {metadata: {labels: {group: no-memory}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OCIMachineTemplate, name: no-memory}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OCIMachineTemplate
metadata: {name: nvidia, namespace: default}
spec: {template: {spec: {shape: VM.GPU.A10.2}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: nvidia, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: nvidia}}, template: {metadata: {labels: {group: nvidia}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OCIMachineTemplate, name: nvidia}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OCIMachineTemplate
metadata: {name: amd, namespace: default}
spec: {template: {spec: {shape: BM.GPU.MI300X.8}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: amd, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: amd}}, template: {metadata: {labels: {group: amd}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OCIMachineTemplate, name: amd}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OCIMachinePool
metadata: {name: pool-v1beta1, namespace: default}
spec: {instanceConfiguration: {shape: VM.Standard.E4.Flex, shapeConfig: {ocpus: "3", memoryInGBs: "18"},
  instanceSourceViaImageConfig: {bootVolumeSizeInGBs: 70}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: pool-v1beta1, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OCIMachinePool, name: pool-v1beta1}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OCIManagedMachinePool
metadata: {name: oke-v1beta1, namespace: default}
spec: {nodeShape: VM.Standard.E4.Flex, nodeShapeConfig: {ocpus: "3", memoryInGBs: "18"},
  nodeSourceViaImage: {bootVolumeSizeInGBs: 80}, initialNodeLabels: [{key: team, value: a}],
  nodePoolNodeConfig: {nodePoolPodNetworkOptionDetails: {cniType: OCI_VCN_IP_NATIVE,
  vcnIpNativePodNetworkOptions: {maxPodsPerNode: 31}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: oke-v1beta1, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OCIManagedMachinePool, name: oke-v1beta1}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OCIMachinePool
metadata: {name: pool-v1beta2, namespace: default}
spec: {instanceConfiguration: {shape: VM.Standard.A1.Flex, shapeConfig: {ocpus: "3", memoryInGBs: "18"},
  instanceSourceViaImageConfig: {bootVolumeSizeInGBs: 70}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: pool-v1beta2, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OCIMachinePool, name: pool-v1beta2}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OCIManagedMachinePool
metadata: {name: oke-v1beta2, namespace: default}
spec: {nodeShape: VM.Standard.A1.Flex, nodeShapeConfig: {ocpus: "3", memoryInGBs: "18"},
  nodeSourceViaImage: {bootVolumeSizeInGBs: 80}, initialNodeLabels: [{key: team, value: a}],
  nodePoolNodeConfig: {nodePoolPodNetworkOptionDetails: {cniType: OCI_VCN_IP_NATIVE,
  vcnIpNativePodNetworkOptions: {maxPodsPerNode: 31}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: oke-v1beta2, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OCIManagedMachinePool, name: oke-v1beta2}}}}
