apiVersion: rke.cattle.io/v1
kind: RKEBootstrapTemplate
metadata: {name: agent, namespace: default}
spec: {template: {spec: {clusterName: demo}}}
---
apiVersion: rke-machine.cattle.io/v1
kind: Amazonec2MachineTemplate
metadata: {name: ec2, namespace: default}
spec: {template: {spec: {instanceType: m6g.xlarge, rootSize: ''}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: ec2, namespace: default}
spec: {clusterName: demo, template: {
  metadata: {annotations: {rke.cattle.io/labels: '{"pool": "a"}', rke.cattle.io/taints: '[{"key": "a", "effect": "NoExecute"}]'}},
  spec: {bootstrap: {configRef: {apiGroup: rke.cattle.io, kind: RKEBootstrapTemplate, name: agent}},
    infrastructureRef: {apiGroup: rke-machine.cattle.io, kind: Amazonec2MachineTemplate, name: ec2}}}}
---
apiVersion: rke-machine.cattle.io/v1
kind: VmwarevsphereMachineTemplate
metadata: {name: vsphere, namespace: default}
spec: {template: {spec: {cpuCount: '6', memorySize: '12288'}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: vsphere, namespace: default}
spec: {clusterName: demo, template: {metadata: {annotations: {rke.cattle.io/labels: 'pool=a'}},
  spec: {bootstrap: {configRef: {apiGroup: rke.cattle.io, kind: RKEBootstrapTemplate, name: agent}},
    infrastructureRef: {apiGroup: rke-machine.cattle.io, kind: VmwarevsphereMachineTemplate, name: vsphere}}}}
