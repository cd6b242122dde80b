# The EKS images AL2 and AL2023. Source: awslabs/amazon-eks-ami, nodeadm/internal/kubelet/config.go and
# templates/al2/runtime/bootstrap.sh. Memory is reserved by the type's own pod limit, whatever maxPods the user sets.
eks:
  pods: "eksPodLimit > 0.0 ? eksPodLimit : 110.0"
  kubeReserved:
    cpu: &cpu tiers(cpu, [[0, 0.06], [1, 0.01], [2, 0.005], [4, 0.0025]])
    memory: (255.0 + 11.0 * eksPodLimit) * Mi
    ephemeralStorage: "'1Gi'"
  evictionHard:
    memory: "'100Mi'"
    ephemeralStorage: "'10%'"
  userConfig: Merges
  caveat: >-
    os == 'windows' ? 'EKS sets other reservations and pod limits on Windows, and the forecast has those of Linux'
      : eksPodLimit == 0.0 ? 'The pod limit of this instance type is not known, and the memory that EKS reserves follows from it'
      : null

# useMaxPods: false
eks-without-pod-limit:
  pods: "110"

# A managed node group with one of EKS's own images. Source: the EKS user guide, "Create a managed node group".
eks-managed:
  pods: "eksPodLimit > 0.0 ? math.least(eksPodLimit, cpu > 30.0 ? 250.0 : 110.0) : null"

# It reserves by the pod limit that is in force, and no memory if none is set. Source:
# bottlerocket-os/bottlerocket-core-kit, packages/kubernetes-*/kubelet-config.
bottlerocket:
  kubeReserved:
    cpu: *cpu
    memory: "pods > 0.0 ? (255.0 + 11.0 * pods) * Mi : 0.0"
    ephemeralStorage: "'1Gi'"
  userConfig: Merges
