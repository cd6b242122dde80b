apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {publish: Capacity}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: LXCMachineTemplate
metadata: {name: flavor, namespace: default}
spec: {template: {spec: {flavor: c2-m4, devices: ["root,type=disk,path=/,size=30GiB", "card,type=gpu"]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: flavor, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: flavor}}, template: {metadata: {labels: {group: flavor}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: LXCMachineTemplate, name: flavor}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: LXCMachineTemplate
metadata: {name: fractions, namespace: default}
spec: {template: {spec: {flavor: m1.5-c0.5}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: fractions, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: fractions}}, template: {metadata: {labels: {group: fractions}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: LXCMachineTemplate, name: fractions}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: LXCMachineTemplate
metadata: {name: config, namespace: default}
spec: {template: {spec: {flavor: c2-m4, config: {limits.cpu: "6", limits.memory: 8GB}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: config, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: config}}, template: {metadata: {labels: {group: config}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: LXCMachineTemplate, name: config}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: LXCMachineTemplate
metadata: {name: set, namespace: default}
spec: {template: {spec: {config: {limits.cpu: "0-3,8", limits.memory: 2048MiB}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: set, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: set}}, template: {metadata: {labels: {group: set}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: LXCMachineTemplate, name: set}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: LXCMachineTemplate
metadata: {name: share, namespace: default}
spec: {template: {spec: {config: {limits.cpu: "2", limits.memory: 50%}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: share, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: share}}, template: {metadata: {labels: {group: share}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: LXCMachineTemplate, name: share}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: LXCMachineTemplate
metadata: {name: named, namespace: default}
spec: {template: {spec: {flavor: t3.micro}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: named, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: named}}, template: {metadata: {labels: {group: named}}, spec: {
  clusterName: demo, bootstrap: {dataSecretName: ""},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: LXCMachineTemplate, name: named}}}}
