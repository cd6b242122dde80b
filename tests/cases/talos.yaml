apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata: {name: all}
spec: {}
---
# 4 CPUs, 16384Mi and 100Gi.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: machine, namespace: default}
spec: {template: {spec: {instanceType: m5.xlarge, rootVolume: {size: 100}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha2
kind: TalosConfigTemplate
metadata: {name: data-v1alpha2, namespace: default}
spec: {template: {spec: {generateType: none,
  data: "machine: {nodeLabels: {team: a}, kubelet: {extraArgs: {max-pods: \"60\"}}}"}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: data-v1alpha2, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: data-v1alpha2}}, template: {metadata: {labels: {group: data-v1alpha2}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: TalosConfigTemplate, name: data-v1alpha2}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
# 4 CPUs, 16384Mi and 100Gi.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachinePool
metadata: {name: machine, namespace: default}
spec: {minSize: 0, maxSize: 3, awsLaunchTemplate: {instanceType: m5.xlarge, rootVolume: {size: 100}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha2
kind: TalosConfig
metadata: {name: data-v1alpha2, namespace: default}
spec: {generateType: none, data: "machine: {nodeLabels: {team: a}, kubelet: {extraArgs: {max-pods: \"60\"}}}"}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: data-v1alpha2, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: TalosConfig, name: data-v1alpha2}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachinePool, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata: {name: data-v1alpha3, namespace: default}
spec: {template: {spec: {generateType: none,
  data: "machine: {nodeLabels: {team: a}, kubelet: {extraArgs: {max-pods: \"60\"}}}"}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: data-v1alpha3, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: data-v1alpha3}}, template: {metadata: {labels: {group: data-v1alpha3}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: TalosConfigTemplate, name: data-v1alpha3}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfig
metadata: {name: data-v1alpha3, namespace: default}
spec: {generateType: none, data: "machine: {nodeLabels: {team: a}, kubelet: {extraArgs: {max-pods: \"60\"}}}"}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: data-v1alpha3, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: TalosConfig, name: data-v1alpha3}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachinePool, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata: {name: data-unused, namespace: default}
spec: {template: {spec: {generateType: worker,
  data: "machine: {nodeLabels: {team: a}, kubelet: {extraArgs: {max-pods: \"60\"}}}"}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: data-unused, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: data-unused}}, template: {metadata: {labels: {group: data-unused}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: TalosConfigTemplate, name: data-unused}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata: {name: json, namespace: default}
spec: {template: {spec: {generateType: worker, configPatches: [{op: add, path: /machine/nodeLabels,
  value: {team: a, old: x}}, {op: add, path: /machine/nodeLabels/example.com~1tier, value: b},
  {op: remove, path: /machine/nodeLabels/old}, {op: add, path: /machine/kubelet/extraConfig,
  value: {systemReserved: {cpu: 500m, memory: 1Gi}}}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: json, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: json}}, template: {metadata: {labels: {group: json}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: TalosConfigTemplate, name: json}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
# JSON patches come first.
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata: {name: order, namespace: default}
spec: {template: {spec: {generateType: worker, strategicPatches: ["machine: {kubelet: {extraConfig: {maxPods: 50}}}",
  "machine: {kubelet: {extraConfig: {maxPods: 70}}}"], configPatches: [{op: add, path: /machine/kubelet/extraConfig,
  value: {maxPods: 30, kubeReserved: {cpu: "1"}}}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: order, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: order}}, template: {metadata: {labels: {group: order}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: TalosConfigTemplate, name: order}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata: {name: delete, namespace: default}
spec: {template: {spec: {generateType: worker, strategicPatches:
  ["machine: {nodeLabels: {team: a, old: x}, kubelet: {extraConfig: {maxPods: 50}}}",
  "machine: {nodeLabels: {old: {$patch: delete}}, kubelet: {extraConfig: {$patch: delete}}}"]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: delete, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: delete}}, template: {metadata: {labels: {group: delete}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: TalosConfigTemplate, name: delete}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata: {name: taints, namespace: default}
spec: {template: {spec: {generateType: worker, talosVersion: v1.14, strategicPatches:
  ["machine: {nodeTaints: {a: 'b:NoSchedule', c: NoExecute}}"]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: taints, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: taints}}, template: {metadata: {labels: {group: taints}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: TalosConfigTemplate, name: taints}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata: {name: lists-append, namespace: default}
spec: {template: {spec: {generateType: worker, strategicPatches:
  ["machine: {kubelet: {extraConfig: {registerWithTaints: [{key: a, value: x, effect: NoSchedule}]}}}",
  "machine: {kubelet: {extraConfig: {registerWithTaints: [{key: b, value: x, effect: NoSchedule}]}}}"]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: lists-append, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: lists-append}}, template: {metadata: {labels: {group: lists-append}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: TalosConfigTemplate, name: lists-append}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
kind: TalosConfigTemplate
metadata: {name: documents, namespace: default}
spec: {template: {spec: {generateType: worker, strategicPatches:
  ["{apiVersion: v1alpha1, kind: KubeletConfig, config: {maxPods: 80}}",
  "{apiVersion: v1alpha1, kind: KubeNodeConfig, labels: {team: a}}"]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: documents, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: documents}}, template: {metadata: {labels: {group: documents}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: TalosConfigTemplate, name: documents}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
