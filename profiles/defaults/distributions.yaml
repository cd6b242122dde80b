# kubeadm and k0s keep the kubelet's own defaults, and need no set.

# Any entry in the user's systemReserved drops all three. Source: siderolabs/talos,
# internal/app/machined/pkg/controllers/k8s/kubelet_spec.go.
talos:
  systemReserved:
    cpu: "'50m'"
    memory: "'384Mi'"
    ephemeralStorage: "'256Mi'"

talos-1.7:
  systemReserved:
    memory: "'192Mi'"

# RKE2 runs the same agent. Source: k3s-io/k3s, pkg/daemons/agent/agent.go.
k3s:
  evictionHard:
    memory: "0"
    ephemeralStorage: "'5%'"
  userConfig: Merges

# The thresholds are a flag, and the user's flags are appended to it. Sources: canonical/microk8s,
# microk8s-resources/default-args/kubelet; the bootstrap provider's 10-configure-kubelet.sh.
microk8s:
  evictionHard:
    memory: "'100Mi'"
    ephemeralStorage: "'1Gi'"
  userConfig: Ignored
  userFlag: Merges
  # Source: canonical/microk8s, scripts/wrappers/join.py.
  labels: "['microk8s.io/cluster=true', 'node.kubernetes.io/microk8s-worker=microk8s-worker']"

# The thresholds are a flag. Source: canonical/k8s-snap, src/k8s/pkg/k8sd/setup/kubelet.go.
canonical-k8s:
  evictionHard:
    memory: "'100Mi'"
    ephemeralStorage: "'1Gi'"
  userConfig: Ignored
  labels: "['k8sd.io/role=worker', 'node-role.kubernetes.io/worker=']"
