# A ClusterClass whose workers take their size from a variable, and their pool label from their entry's name.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: base}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSClusterTemplate, name: base}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: base}
  workers:
    machineDeployments:
      - class: worker
        infrastructure:
          templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate, name: base-worker}
        bootstrap:
          templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: base-worker}
  variables:
    - name: instanceType
      required: true
      schema:
        openAPIV3Schema: {type: string, default: m5.large, enum: [m5.large, m5.2xlarge, g5.xlarge]}
  patches:
    - name: size
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: AWSMachineTemplate
            matchResources: {machineDeploymentClass: {names: [worker]}}
          jsonPatches:
            - {op: replace, path: /spec/template/spec/instanceType, valueFrom: {variable: instanceType}}
    - name: pool
      definitions:
        - selector:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
            kind: KubeadmConfigTemplate
            matchResources: {machineDeploymentClass: {names: [worker]}}
          jsonPatches:
            - op: add
              path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/-
              valueFrom:
                template: |
                  name: node-labels
                  value: pool={{ .builtin.machineDeployment.topologyName }}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: base-worker}
spec:
  template:
    spec: {instanceType: m5.large, rootVolume: {size: 50}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: base-worker}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: [{name: cloud-provider, value: external}]
