# A small dump of the demo Cluster: an idle notebook holds the GPU node, and one web node is empty and smaller than forecast.
apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  labels: {pool: gpu, kubernetes.io/os: linux, kubernetes.io/arch: amd64, node.kubernetes.io/instance-type: Standard_NC24ads_A100_v4}
  annotations: {cluster.x-k8s.io/owner-kind: MachineSet, cluster.x-k8s.io/owner-name: gpu-x7k2p}
spec:
  taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
status:
  capacity: {cpu: "24", memory: 221500Mi, ephemeral-storage: 248Gi, pods: "110", nvidia.com/gpu: "1"}
  allocatable: {cpu: "24", memory: 221400Mi, ephemeral-storage: 228Gi, pods: "110", nvidia.com/gpu: "1"}
  conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2026-06-01T09:00:00Z"}]
---
apiVersion: v1
kind: Node
metadata:
  name: web-1
  labels: {pool: web, kubernetes.io/os: linux, kubernetes.io/arch: arm64, node.kubernetes.io/instance-type: m7g.xlarge}
  annotations: {cluster.x-k8s.io/owner-kind: MachineSet, cluster.x-k8s.io/owner-name: web-q9d4s}
status:
  capacity: {cpu: "4", memory: 15700Mi, ephemeral-storage: 100Gi, pods: "110"}
  allocatable: {cpu: 3900m, memory: 13300Mi, ephemeral-storage: 90Gi, pods: "110"}
  conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2026-06-01T09:00:00Z"}]
---
apiVersion: v1
kind: Node
metadata:
  name: system-1
status:
  capacity: {cpu: "4", memory: 16Gi, pods: "110"}
  conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2026-06-01T09:00:00Z"}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: notebook, namespace: ml}
---
apiVersion: v1
kind: Pod
metadata:
  name: notebook-0
  namespace: ml
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: notebook, uid: "1", controller: true}]
spec:
  nodeName: gpu-1
  tolerations: [{key: nvidia.com/gpu, operator: Exists}]
  containers: [{name: jupyter, resources: {requests: {cpu: "1", memory: 4Gi}}}]
  volumes: [{name: scratch, emptyDir: {}}]
