apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha4
kind: DOMachineTemplate
metadata: {name: basic, namespace: default}
spec: {template: {spec: {size: s-2vcpu-4gb, image: image, sshKeys: []}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: basic, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: basic}}, template: {metadata: {labels: {group: basic}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DOMachineTemplate, name: basic}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DOMachineTemplate
metadata: {name: disk, namespace: default}
spec: {template: {spec: {size: s-4vcpu-8gb-240gb-intel, image: image, sshKeys: []}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: disk, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: disk}}, template: {metadata: {labels: {group: disk}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DOMachineTemplate, name: disk}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DOMachineTemplate
metadata: {name: small, namespace: default}
spec: {template: {spec: {size: s-1vcpu-512mb-10gb, image: image, sshKeys: []}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: small, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: small}}, template: {metadata: {labels: {group: small}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DOMachineTemplate, name: small}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DOMachineTemplate
metadata: {name: compute, namespace: default}
spec: {template: {spec: {size: c-8, image: image, sshKeys: []}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: compute, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: compute}}, template: {metadata: {labels: {group: compute}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DOMachineTemplate, name: compute}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DOMachineTemplate
metadata: {name: gpu, namespace: default}
spec: {template: {spec: {size: gpu-h100x1-80gb, image: image, sshKeys: []}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: gpu, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: gpu}}, template: {metadata: {labels: {group: gpu}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DOMachineTemplate, name: gpu}}}}
