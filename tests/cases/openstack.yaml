apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: nodecast.dev/v1alpha1
kind: InstanceCatalog
metadata: {name: flavors}
spec: {kinds: [OpenStackMachineTemplate], instanceTypes: {small: {capacity: {cpu: "2", memory: 4Gi,
  ephemeral-storage: 20Gi}}, id-7: {capacity: {cpu: "16", memory: 64Gi, nvidia.com/gpu: "2"}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata: {name: named, namespace: default}
spec: {template: {spec: {image: {filter: {name: image}}, flavor: small}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: named, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: named}}, template: {metadata: {labels: {group: named}}, spec: {
  clusterName: demo, failureDomain: az1, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackMachineTemplate, name: named}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata: {name: by-id, namespace: default}
spec: {template: {spec: {image: {filter: {name: image}}, flavor: small, flavorID: id-7, rootVolume: {sizeGiB: 90}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: by-id, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: by-id}}, template: {metadata: {labels: {group: by-id}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackMachineTemplate, name: by-id}}}}
---
# In the status, storage is the root disk.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata: {name: status, namespace: default}
spec: {template: {spec: {image: {filter: {name: image}}, flavor: large}}}
status: {capacity: {cpu: "8", memory: 16Gi, storage: 40Gi, ephemeral-storage: 200Gi}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: status, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: status}}, template: {metadata: {labels: {group: status}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackMachineTemplate, name: status}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata: {name: unknown, namespace: default}
spec: {template: {spec: {image: {filter: {name: image}}, flavor: large}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: unknown, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: unknown}}, template: {metadata: {labels: {group: unknown}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackMachineTemplate, name: unknown}}}}
