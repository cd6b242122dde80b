crds: []
groups:
  team-a/md-shop-web:
    annotations: {cpu: '2', memory: 8092Mi, ephemeral-disk: 72Gi, maxPods: '58'}
    conditions: {Autoscalable: True/FromZero}
    labels: {pool: web, site: shop, cost: shop, env: prod, node-role.kubernetes.io/worker: '', node.kubernetes.io/instance-type: m5.large}
  team-a/md-shop-arm:
    annotations: {cpu: '8', memory: 32668Mi, maxPods: '30'}
    labels: {kubernetes.io/arch: arm64, topology.kubernetes.io/zone: eu-west-1a}
  team-a/md-shop-train:
    annotations: {cpu: 47750m, memory: 195484Mi, ephemeral-disk: 450Gi, gpu-count: '4', maxPods: '110'}
    taints: ['nvidia.com/gpu:NoSchedule']
    labels: {node.cluster.x-k8s.io/accelerator: a10g, team: null, node-role.kubernetes.io/worker: null, topology.kubernetes.io/zone: eu-west-1b}
  team-a/md-shop-fixed:
    annotations: {cpu: '2'}
    conditions: {Autoscalable: 'False'}
  lab/md-trial-gpu:
    annotations: {cpu: '4', memory: 8092Mi, ephemeral-disk: 72Gi}
    labels: {pool: gpu, site: trial, node.kubernetes.io/instance-type: c6i.xlarge}
