# Source: GKE's page "Plan GKE Standard node sizes", as coded in cloudpilot-ai/karpenter-provider-gcp,
# pkg/utils/utils.go. The page puts the memory steps at whole GiB, but real nodes show them at 4000 MiB and so on.
gke:
  kubeReserved:
    cpu: >-
      instanceType in ['e2-micro', 'e2-small', 'e2-medium'] ? 1.06
        : tiers(cpu, [[0, 0.06], [1, 0.01], [2, 0.005], [4, 0.0025]])
    memory: >-
      memory < Gi ? 255.0 * Mi
        : tiers(memory / Mi, [[0, 0.25], [4000, 0.2], [8000, 0.1], [16000, 0.06], [128000, 0.02]]) * Mi
    ephemeralStorage: math.least(0.5 * disk, 0.35 * disk + 6.0 * Gi, 100.0 * Gi)
  # Source: kubernetes/autoscaler, cluster-autoscaler/cloudprovider/gce/gce_reserved.go.
  overhead:
    ephemeralStorage: 4.15 * Gi + 0.0156 * disk
  # Sources: GKE's pages on Arm, GPU and Windows node pools. The accelerators' names were assigned by family.
  labels: >-
    instanceType.captures('^(a2-ultragpu|a3-megagpu|a3-ultragpu|a2|a3|a4x|a4|g2|g4)-').optMap(family,
      'cloud.google.com/gke-accelerator=nvidia-' + {
        'a2': 'tesla-a100', 'a2-ultragpu': 'a100-80gb', 'a3': 'h100-80gb', 'a3-megagpu': 'h100-mega-80gb',
        'a3-ultragpu': 'h200-141gb', 'a4': 'b200', 'a4x': 'gb200', 'g2': 'l4', 'g4': 'rtx-pro-6000'}[family[1]])
  taints: >-
    [architecture == 'arm64' ? 'kubernetes.io/arch=arm64:NoSchedule' : '',
      gpus > 0.0 || instanceType.startsWith('g4-') ? 'nvidia.com/gpu=present:NoSchedule' : '',
      os == 'windows' ? 'node.kubernetes.io/os=windows:NoSchedule' : '']
  caveat: "os == 'windows' ? 'GKE reserves more on Windows, and the forecast has the figures of Linux' : null"

gke-ubuntu:
  overhead:
    ephemeralStorage: 0.17 * Gi + 0.0308 * disk
