apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: arm, namespace: default}
spec: {template: {spec: {instanceType: m7g.xlarge, rootVolume: {size: 80}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: arm, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: arm}}, template: {metadata: {labels: {group: arm}}, spec: {
  clusterName: demo, failureDomain: eu-west-1a, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: arm}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: nvidia, namespace: default}
spec: {template: {spec: {instanceType: g4dn.12xlarge}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: nvidia, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: nvidia}}, template: {metadata: {labels: {group: nvidia}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: nvidia}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: amd, namespace: default}
spec: {template: {spec: {instanceType: g4ad.xlarge}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: amd, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: amd}}, template: {metadata: {labels: {group: amd}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: amd}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: unknown, namespace: default}
spec: {template: {spec: {instanceType: z99.large}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: unknown, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: unknown}}, template: {metadata: {labels: {group: unknown}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: unknown}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: status, namespace: default}
spec: {template: {spec: {instanceType: z99.large}}}
status: {capacity: {cpu: "2", memory: 6144Mi}, nodeInfo: {architecture: arm64, operatingSystem: windows}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: status, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: status}}, template: {metadata: {labels: {group: status}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: status}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachinePool
metadata: {name: plain, namespace: default}
spec: {minSize: 0, maxSize: 3, awsLaunchTemplate: {instanceType: m5.large, rootVolume: {size: 40}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: plain, namespace: default}
spec: {clusterName: demo, failureDomains: [eu-west-1b], template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachinePool, name: plain}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachinePool
metadata: {name: mixed, namespace: default}
spec: {minSize: 0, maxSize: 3, awsLaunchTemplate: {instanceType: m5.large, rootVolume: {size: 40}},
  mixedInstancesPolicy: {overrides: [{instanceType: m5.xlarge}, {instanceType: t3.large}]}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: mixed, namespace: default}
spec: {clusterName: demo, failureDomains: [eu-west-1a, eu-west-1b], template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachinePool, name: mixed}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSManagedMachinePool
metadata: {name: defaults, namespace: default}
spec: {}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: defaults, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSManagedMachinePool, name: defaults}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSManagedMachinePool
metadata: {name: tainted, namespace: default}
spec: {instanceType: m6g.large, amiType: AL2023_ARM_64_STANDARD, diskSize: 60, labels: {team: a},
  taints: [{key: a, value: b, effect: no-schedule}, {key: c, value: d, effect: no-execute},
  {key: e, value: f, effect: prefer-no-schedule}]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: tainted, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSManagedMachinePool, name: tainted}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSManagedMachinePool
metadata: {name: windows, namespace: default}
spec: {instanceType: m5.large, amiType: WINDOWS_CORE_2022_x86_64}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: windows, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSManagedMachinePool, name: windows}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSManagedMachinePool
metadata: {name: launched, namespace: default}
spec: {awsLaunchTemplate: {instanceType: m7g.xlarge}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: launched, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSManagedMachinePool, name: launched}}}}
