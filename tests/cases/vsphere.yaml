apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: VSphereMachineTemplate
metadata: {name: defaults, namespace: default}
spec: {template: {spec: {template: image, network: {devices: [{networkName: net}]}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: defaults, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: defaults}}, template: {metadata: {labels: {group: defaults}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachineTemplate, name: defaults}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: VSphereMachineTemplate
metadata: {name: linked, namespace: default}
spec: {template: {spec: {template: image, network: {devices: [{networkName: net}]}, numCPUs: 1, memoryMiB: 4096,
  cloneMode: linkedClone, diskGiB: 40, pciDevices: [{vendorId: 4098, deviceId: 1}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: linked, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: linked}}, template: {metadata: {labels: {group: linked}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachineTemplate, name: linked}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata: {name: full, namespace: default}
spec: {template: {spec: {template: image, network: {devices: [{networkName: net}]}, numCPUs: 8, numCoresPerSocket: 4,
  memoryMiB: 16384, cloneMode: fullClone, diskGiB: 80, os: Windows}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: full, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: full}}, template: {metadata: {labels: {group: full}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachineTemplate, name: full}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata: {name: gpus, namespace: default}
spec: {template: {spec: {template: image, network: {devices: [{networkName: net}]}, numCPUs: 4, memoryMiB: 8192,
  pciDevices: [{vGPUProfile: grid_t4-4c}, {vendorId: 4318, deviceId: 7864}, {vendorId: 32902, deviceId: 1}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: gpus, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: gpus}}, template: {metadata: {labels: {group: gpus}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachineTemplate, name: gpus}}}}
---
apiVersion: vmware.infrastructure.cluster.x-k8s.io/v1beta1
kind: VSphereMachineTemplate
metadata: {name: class-unread, namespace: default}
spec: {template: {spec: {className: medium, imageName: image}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: class-unread, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: class-unread}}, template: {metadata: {labels: {group: class-unread}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: vmware.infrastructure.cluster.x-k8s.io, kind: VSphereMachineTemplate, name: class-unread}}}}
---
apiVersion: vmware.infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata: {name: class-read, namespace: default}
spec: {template: {spec: {className: medium, imageName: image}}}
status: {capacity: {cpu: "4", memory: 16Gi}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: class-read, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: class-read}}, template: {metadata: {labels: {group: class-read}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: vmware.infrastructure.cluster.x-k8s.io, kind: VSphereMachineTemplate, name: class-read}}}}
