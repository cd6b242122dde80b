# Teaches nodecast an invented provider and its site's flavors: nodecast plan -f examples/own-provider.yaml
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: acme
spec:
  apiGroup: infrastructure.acme.example
  kind: AcmeMachineTemplate
  whenUnsized: Set flavor, or both cores and ramGiB.
  node:
    instanceType: spec.?flavor
    cpu: spec.?cores
    memory: spec.?ramGiB.optMap(size, string(size) + 'Gi')
    ephemeralStorage: string(spec.?diskGiB.orValue(40)) + 'Gi'
---
apiVersion: nodecast.dev/v1alpha1
kind: InstanceCatalog
metadata:
  name: acme-site
spec:
  kinds: [AcmeMachineTemplate]
  instanceTypes:
    arm.small: {capacity: {cpu: "2", memory: 4Gi}, architecture: arm64}
    gpu.large: {capacity: {cpu: "16", memory: 64Gi, nvidia.com/gpu: "2"}}
---
apiVersion: infrastructure.acme.example/v1
kind: AcmeMachineTemplate
metadata: {name: custom, namespace: default}
spec:
  template:
    spec: {cores: 6, ramGiB: 24}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: custom, namespace: default}
spec:
  clusterName: demo
  selector: {matchLabels: {group: custom}}
  template:
    metadata: {labels: {group: custom}}
    spec:
      clusterName: demo
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: workers}
      infrastructureRef: {apiGroup: infrastructure.acme.example, kind: AcmeMachineTemplate, name: custom}
---
apiVersion: infrastructure.acme.example/v1
kind: AcmeMachineTemplate
metadata: {name: gpu, namespace: default}
spec:
  template:
    spec: {flavor: gpu.large, diskGiB: 200}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: gpu, namespace: default}
spec:
  clusterName: demo
  selector: {matchLabels: {group: gpu}}
  template:
    metadata: {labels: {group: gpu}}
    spec:
      clusterName: demo
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: workers}
      infrastructureRef: {apiGroup: infrastructure.acme.example, kind: AcmeMachineTemplate, name: gpu}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: workers, namespace: default}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: [{name: kube-reserved, value: "cpu=500m,memory=1Gi"}]
