crds: [core-v1.13, k8s-proxmox]
groups:
  default/md-defaults:
    annotations: {cpu: '2', memory: 4Gi, ephemeral-disk: 50Gi}
    conditions: {CapacityKnown: True/Derived}
  default/md-sockets:
    annotations: {cpu: '8', memory: 8Gi, ephemeral-disk: 1Ti}
    labels: {kubernetes.io/arch: arm64}
    conditions: {CapacityKnown: True/Derived}
  default/md-plugged:
    annotations: {cpu: '3', memory: 4Gi, ephemeral-disk: null}
    labels: {kubernetes.io/os: windows}
    conditions: {CapacityKnown: True/Derived}
