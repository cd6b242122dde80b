crds: [core-v1.13, scaleway]
groups:
  default/md-x86:
    annotations: {cpu: '4', memory: 32Gi, ephemeral-disk: 20G}
    labels: {kubernetes.io/arch: amd64}
    conditions: {CapacityKnown: True/Derived}
  default/md-arm:
    annotations: {cpu: '2', memory: 4Gi, ephemeral-disk: 50G}
    labels: {kubernetes.io/arch: arm64}
    conditions: {CapacityKnown: True/Derived}
  default/md-gpu:
    conditions: {CapacityKnown: False/UnknownInstanceType}
  default/mp-arm:
    annotations: {cpu: '8', memory: 32Gi, ephemeral-disk: null}
    labels: {kubernetes.io/arch: arm64}
    conditions: {CapacityKnown: True/Derived}
  default/mp-limited:
    annotations: {cpu: '2', memory: 8Gi, ephemeral-disk: 40G, maxPods: '50'}
    conditions: {CapacityKnown: True/Derived}
