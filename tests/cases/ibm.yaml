apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: IBMPowerVSMachineTemplate
metadata: {name: power-defaults, namespace: default}
spec: {template: {spec: {serviceInstanceID: id, network: {name: net}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: power-defaults, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: power-defaults}}, template: {metadata: {labels: {group: power-defaults}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMPowerVSMachineTemplate, name: power-defaults}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: IBMPowerVSMachineTemplate
metadata: {name: power-fraction, namespace: default}
spec: {template: {spec: {network: {name: net}, processors: "1.25", memoryGiB: 32}}}
status: {capacity: {cpu: "16", memory: 32G}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: power-fraction, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: power-fraction}}, template: {metadata: {labels: {group: power-fraction}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMPowerVSMachineTemplate, name: power-fraction}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: IBMPowerVSMachineTemplate
metadata: {name: power-whole, namespace: default}
spec: {template: {spec: {network: {name: net}, processors: 3, memoryGiB: 64}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: power-whole, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: power-whole}}, template: {metadata: {labels: {group: power-whole}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMPowerVSMachineTemplate, name: power-whole}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: IBMVPCMachineTemplate
metadata: {name: vpc-name, namespace: default}
spec: {template: {spec: {zone: us-south-1, profile: bx2-4x16}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: vpc-name, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: vpc-name}}, template: {metadata: {labels: {group: vpc-name}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMVPCMachineTemplate, name: vpc-name}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: IBMVPCMachineTemplate
metadata: {name: vpc-status, namespace: default}
spec: {template: {spec: {zone: us-south-1, image: {name: image}, profile: bz2-2x8, bootVolume: {sizeGiB: 120}}}}
status: {capacity: {cpu: "2", memory: 8G}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: vpc-status, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: vpc-status}}, template: {metadata: {labels: {group: vpc-status}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMVPCMachineTemplate, name: vpc-status}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: IBMVPCMachineTemplate
metadata: {name: vpc-nvidia, namespace: default}
spec: {template: {spec: {zone: us-south-1, image: {name: image}, profile: gx3-32x160x2l4}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: vpc-nvidia, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: vpc-nvidia}}, template: {metadata: {labels: {group: vpc-nvidia}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMVPCMachineTemplate, name: vpc-nvidia}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: IBMVPCMachineTemplate
metadata: {name: vpc-amd, namespace: default}
spec: {template: {spec: {zone: us-south-1, image: {name: image}, profile: gx3d-208x1792x8mi300x}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: vpc-amd, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: vpc-amd}}, template: {metadata: {labels: {group: vpc-amd}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMVPCMachineTemplate, name: vpc-amd}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: IBMVPCMachineTemplate
metadata: {name: vpc-gaudi, namespace: default}
spec: {template: {spec: {zone: us-south-1, image: {name: image}, profile: gx3d-160x1792x8gaudi3}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: vpc-gaudi, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: vpc-gaudi}}, template: {metadata: {labels: {group: vpc-gaudi}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMVPCMachineTemplate, name: vpc-gaudi}}}}
