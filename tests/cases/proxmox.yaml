apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: ProxmoxMachineTemplate
metadata: {name: v1alpha1, namespace: default}
spec: {template: {spec: {sourceNode: pve, templateID: 100, numSockets: 2, numCores: 4, memoryMiB: 16384,
  disks: {bootVolume: {disk: scsi0, sizeGb: 100}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: v1alpha1, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: v1alpha1}}, template: {metadata: {labels: {group: v1alpha1}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ProxmoxMachineTemplate, name: v1alpha1}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxMachineTemplate
metadata: {name: v1alpha2, namespace: default}
spec: {template: {spec: {sourceNode: pve, templateID: 100, network: {networkDevices: [{name: net0, bridge: vmbr0}]},
  numSockets: 1, numCores: 2, memoryMiB: 4096}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: v1alpha2, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: v1alpha2}}, template: {metadata: {labels: {group: v1alpha2}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ProxmoxMachineTemplate, name: v1alpha2}}}}
---
# The sockets come from the VM template.
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxMachineTemplate
metadata: {name: inherited, namespace: default}
spec: {template: {spec: {sourceNode: pve, templateID: 100, network: {networkDevices: [{name: net0, bridge: vmbr0}]},
  numCores: 2, memoryMiB: 4096}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: inherited, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: inherited}}, template: {metadata: {labels: {group: inherited}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ProxmoxMachineTemplate, name: inherited}}}}
