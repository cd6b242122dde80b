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
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: flags, namespace: default}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: node-labels, value: "team=a"},
  {name: max-pods, value: "60"}, {name: kube-reserved, value: "cpu=200m,memory=1Gi,ephemeral-storage=5Gi"},
  {name: system-reserved, value: "cpu=300m,memory=512Mi"},
  {name: eviction-hard, value: "memory.available<512Mi,nodefs.available<5%"}],
  taints: [{key: a, value: b, effect: NoSchedule}]}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: flags, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: flags}}, template: {metadata: {labels: {group: flags}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: flags}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
# 4 CPUs, 16384Mi and 100Gi.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachinePool
metadata: {name: machine, namespace: default}
spec: {minSize: 0, maxSize: 3, awsLaunchTemplate: {instanceType: m5.xlarge, rootVolume: {size: 100}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata: {name: plain, namespace: default}
spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: max-pods, value: "40"}],
  taints: [{key: a, value: b, effect: NoSchedule}]}, patches: {directory: /p}},
  files: [{path: /p/kubeletconfiguration.yaml, content: "kubeReserved: {cpu: 1}"}]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: plain, namespace: default}
spec: {clusterName: demo, template: {spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfig, name: plain}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachinePool, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: init-only, namespace: default}
spec: {template: {spec: {initConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: max-pods, value: "9"}]}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: init-only, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: init-only}}, template: {metadata: {labels: {group: init-only}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: init-only}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
# Any threshold drops the defaults.
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: one-threshold, namespace: default}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: eviction-hard,
  value: "imagefs.available<5%"}]}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: one-threshold, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: one-threshold}}, template: {metadata: {labels: {group: one-threshold}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: one-threshold}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: merged-thresholds, namespace: default}
spec: {template: {spec: {joinConfiguration: {patches: {directory: /p}},
  files: [{path: /p/kubeletconfiguration.yaml,
  content: "{mergeDefaultEvictionSettings: true, evictionHard: {memory.available: 1Gi}}"}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: merged-thresholds, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: merged-thresholds}}, template: {metadata: {labels: {group: merged-thresholds}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: merged-thresholds}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: types, namespace: default}
spec: {template: {spec: {joinConfiguration: {patches: {directory: /p}},
  files: [{path: /p/kubeletconfiguration0+strategic.yaml,
  content: "{maxPods: 30, kubeReserved: {cpu: 1, memory: 1Gi}}"},
  {path: /p/kubeletconfiguration1+merge.json, content: "{\"kubeReserved\": {\"cpu\": null}}"},
  {path: /p/kubeletconfiguration2+json.json,
  content: "[{\"op\": \"replace\", \"path\": \"/maxPods\", \"value\": 45}]"}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: types, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: types}}, template: {metadata: {labels: {group: types}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: types}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
# maxPods: 31, then kubeReserved: {cpu: 1}, then systemReserved: {cpu: 500m}.
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: encodings, namespace: default}
spec: {template: {spec: {joinConfiguration: {patches: {directory: /p}},
  files: [{path: /p/kubeletconfiguration0.yaml, encoding: base64, content: "bWF4UG9kczogMzE="},
  {path: /p/kubeletconfiguration1.yaml, encoding: gzip+base64,
  content: "H4sIAAAAAAACA8suTUoNSi1OLSpLTbFSqE4uKLVSMKwFAD6wzWwWAAAA"},
  {path: /p/kubeletconfiguration2.yaml, encoding: gzip,
  content: "H4sIAAAAAAACAyuuLC5JzQ1KLU4tKktNsVKoTi4otVIwNTDIrQUADpVj/xsAAAA="}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: encodings, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: encodings}}, template: {metadata: {labels: {group: encodings}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: encodings}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
# Names sort as text, and the last two files are not patches.
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: order, namespace: default}
spec: {template: {spec: {joinConfiguration: {patches: {directory: /p}},
  files: [{path: /p/kubeletconfiguration9.yaml, content: "maxPods: 20\n---\nmaxPods: 90"},
  {path: /p/kubeletconfiguration10.yaml, content: "maxPods: 10"},
  {path: /p/kubeletconfiguration99.yml, content: "maxPods: 1"},
  {path: /q/kubeletconfiguration99.yaml, content: "maxPods: 2"}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: order, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: order}}, template: {metadata: {labels: {group: order}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: order}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: secret, namespace: default}
spec: {template: {spec: {joinConfiguration: {patches: {directory: /p}},
  files: [{path: /p/kubeletconfiguration.yaml, contentFrom: {secret: {name: patch, key: value}}}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: secret, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: secret}}, template: {metadata: {labels: {group: secret}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: secret}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
# A comment of 257 KiB.
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: too-large, namespace: default}
spec: {template: {spec: {joinConfiguration: {patches: {directory: /p}},
  files: [{path: /p/kubeletconfiguration.yaml, encoding: gzip+base64,
  content: "H4sIAAAAAAACA+3BMQEAAADCoDDr39HDGkABAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\
    AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\
    AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\
    AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADcAIAnFM8ABAQA"}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: too-large, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: too-large}}, template: {metadata: {labels: {group: too-large}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: too-large}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
# A flag replaces the whole map.
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: flags-win, namespace: default}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: max-pods, value: "25"},
  {name: kube-reserved, value: "cpu=1"}]}, patches: {directory: /p}},
  files: [{path: /p/kubeletconfiguration.yaml,
  content: "{maxPods: 200, kubeReserved: {cpu: 2, memory: 4Gi}, systemReserved: {memory: 1Gi}}"}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: flags-win, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: flags-win}}, template: {metadata: {labels: {group: flags-win}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: flags-win}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: config-flag, namespace: default}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: config,
  value: "/etc/kubelet.yaml"}]}}, files: [{path: /etc/kubelet.yaml,
  content: "{kind: KubeletConfiguration, maxPods: 220}"}]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: config-flag, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: config-flag}}, template: {metadata: {labels: {group: config-flag}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: config-flag}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: config-elsewhere, namespace: default}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: config,
  value: "/etc/kubelet.yaml"}]}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: config-elsewhere, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: config-elsewhere}}, template: {metadata: {labels: {group: config-elsewhere}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: config-elsewhere}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: reserved-cpus, namespace: default}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: reserved-cpus,
  value: "0,2-3"}, {name: kube-reserved, value: "cpu=500m,memory=1Gi"}]}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: reserved-cpus, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: reserved-cpus}}, template: {metadata: {labels: {group: reserved-cpus}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: reserved-cpus}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: per-core, namespace: default}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: pods-per-core,
  value: "10"}]}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: per-core, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: per-core}}, template: {metadata: {labels: {group: per-core}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: per-core}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: per-core-capped, namespace: default}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: pods-per-core, value: "10"},
  {name: max-pods, value: "30"}]}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: per-core-capped, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: per-core-capped}}, template: {metadata: {labels: {group: per-core-capped}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: per-core-capped}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: both-taints, namespace: default}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: register-with-taints,
  value: "c=d:NoExecute"}], taints: [{key: a, value: b, effect: NoSchedule}]}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: both-taints, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: both-taints}}, template: {metadata: {labels: {group: both-taints}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: both-taints}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: left-out, namespace: default}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: node-labels,
  value: "team=a,id={{ ds.meta_data.uuid }}"}, {name: register-with-taints,
  value: "node.cloudprovider.kubernetes.io/uninitialized=true:NoSchedule"}]}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: left-out, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: left-out}}, template: {metadata: {labels: {group: left-out}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: left-out}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: nothing-left, namespace: default}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: kube-reserved,
  value: "memory=16Gi"}]}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: nothing-left, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: nothing-left}}, template: {metadata: {labels: {group: nothing-left}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: nothing-left}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: machine}}}}
---
# On Windows the default memory threshold is 500Mi.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: windows, namespace: default}
spec: {template: {spec: {instanceType: m5.xlarge}}}
status: {nodeInfo: {operatingSystem: windows}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: windows, namespace: default}
spec: {clusterName: demo, selector: {matchLabels: {group: windows}}, template: {metadata: {labels: {group: windows}}, spec: {
  clusterName: demo, bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: per-core}},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: windows}}}}
