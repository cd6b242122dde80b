apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DockerMachineTemplate
metadata: {name: docker-v1beta1, namespace: default}
spec: {template: {spec: {}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: docker-v1beta1, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: docker-v1beta1}}, template: {metadata: {labels: {group: docker-v1beta1}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachineTemplate, name: docker-v1beta1}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerMachineTemplate
metadata: {name: docker-v1beta2, namespace: default}
spec: {template: {spec: {}}}
status: {capacity: {cpu: "8", memory: 32Gi}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: docker-v1beta2, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: docker-v1beta2}}, template: {metadata: {labels: {group: docker-v1beta2}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachineTemplate, name: docker-v1beta2}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DevMachineTemplate
metadata: {name: dev-v1beta1, namespace: default}
spec: {template: {spec: {backend: {docker: {}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: dev-v1beta1, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: dev-v1beta1}}, template: {metadata: {labels: {group: dev-v1beta1}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevMachineTemplate, name: dev-v1beta1}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata: {name: dev-v1beta2, namespace: default}
spec: {template: {spec: {backend: {docker: {}}}}}
status: {capacity: {cpu: "8", memory: 32Gi}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: dev-v1beta2, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: dev-v1beta2}}, template: {metadata: {labels: {group: dev-v1beta2}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevMachineTemplate, name: dev-v1beta2}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DockerMachinePool
metadata: {name: docker-v1beta1, namespace: default}
spec: {template: {customImage: node}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: docker-v1beta1, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachinePool, name: docker-v1beta1}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerMachinePool
metadata: {name: docker-v1beta2, namespace: default}
spec: {template: {customImage: node}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: docker-v1beta2, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachinePool, name: docker-v1beta2}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachinePool
metadata: {name: dev, namespace: default}
spec: {backend: {docker: {customImage: node}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: dev, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevMachinePool, name: dev}}}}
