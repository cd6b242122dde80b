apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtMachineTemplate
metadata: {name: topology, namespace: default}
spec: {template: {spec: {virtualMachineTemplate: {spec: {template: {spec: {domain: {cpu: {sockets: 2, cores: 3,
  threads: 2}, memory: {guest: 8Gi}, resources: {requests: {memory: 4Gi}},
  devices: {gpus: [{name: a, deviceName: nvidia.com/T4}, {name: b, deviceName: nvidia.com/T4}]}}}}}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: topology, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: topology}}, template: {metadata: {labels: {group: topology}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: KubevirtMachineTemplate, name: topology}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtMachineTemplate
metadata: {name: limits, namespace: default}
spec: {template: {spec: {virtualMachineTemplate: {spec: {template: {spec: {architecture: arm64,
  domain: {cpu: {model: host-model}, resources: {limits: {cpu: 2500m, memory: 6Gi}, requests: {cpu: "1", memory: 4Gi}},
  devices: {}}}}}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: limits, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: limits}}, template: {metadata: {labels: {group: limits}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: KubevirtMachineTemplate, name: limits}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtMachineTemplate
metadata: {name: one-cpu, namespace: default}
spec: {template: {spec: {virtualMachineTemplate: {spec: {template: {spec: {domain: {resources: {limits: {memory: 2Gi}},
  devices: {gpus: [{name: a, deviceName: amd.com/MI210}]}}}}}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: one-cpu, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: one-cpu}}, template: {metadata: {labels: {group: one-cpu}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: KubevirtMachineTemplate, name: one-cpu}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtMachineTemplate
metadata: {name: boot-disk, namespace: default}
spec: {template: {spec: {virtualMachineTemplate: {spec: {dataVolumeTemplates: [{metadata: {name: data},
  spec: {pvc: {resources: {requests: {storage: 500Gi}}}}},
  {metadata: {name: root}, spec: {storage: {resources: {requests: {storage: 30Gi}}}}}],
  template: {spec: {volumes: [{name: data, dataVolume: {name: data}}, {name: root, dataVolume: {name: root}}],
  domain: {cpu: {cores: 2}, memory: {guest: 4Gi}, devices: {disks: [{name: data}, {name: root, bootOrder: 1}]}}}}}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: boot-disk, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: boot-disk}}, template: {metadata: {labels: {group: boot-disk}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: KubevirtMachineTemplate, name: boot-disk}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: KubevirtMachineTemplate
metadata: {name: instancetype, namespace: default}
spec: {template: {spec: {virtualMachineTemplate: {spec: {instancetype: {name: u1.large},
  template: {spec: {domain: {devices: {}}}}}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: instancetype, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: instancetype}}, template: {metadata: {labels: {group: instancetype}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: KubevirtMachineTemplate, name: instancetype}}}}
