# What the kernel and the firmware keep of a machine's memory. The rates are fitted to the real nodes in
# tests/fixtures/real-nodes.tsv.
linux-vm:
  overhead:
    memory: 0.016 * memory + math.least(110.0 * Mi, 0.025 * memory)

# The kernel also keeps a bounce buffer for devices. Source: Linux, arch/x86/mm/mem_encrypt.c.
confidential:
  overhead:
    memory: 0.016 * memory + math.least(110.0 * Mi, 0.025 * memory) + math.greatest(math.least(0.06 * memory, Gi) - 64.0 * Mi, 0.0)

# Bottlerocket keeps room for a crash kernel. On AWS, the measured figures below come first.
bottlerocket-vm:
  overhead:
    memory: "0.016 * memory + math.least(110.0 * Mi, 0.025 * memory) + (memory >= 2.0 * Gi ? 256.0 * Mi : 0.0)"

# A container shares its host's kernel, and the size that a provider reports is already the host's own.
container:
  overhead:
    memory: "0"

# measuredOverhead is the catalog's memory_overhead_mib, which Karpenter's authors measured on Bottlerocket
# (aws/karpenter-provider-aws, zz_generated.memory_overhead.go). Other images keep a little less.
aws:
  overhead:
    memory: >-
      measuredOverhead > 0.0 ? 0.9 * measuredOverhead
        : instanceType.contains('.metal') ? null : 0.03 * memory + math.least(140.0 * Mi, 0.04 * memory)
  labels: zone.captures('^([^0-9]+[0-9]+)').optMap(parts, 'topology.kubernetes.io/region=' + parts[1])

gcp:
  labels: zone.captures('^(.+)-[a-z]$').optMap(parts, 'topology.kubernetes.io/region=' + parts[1])

azure:
  labels: zone.captures('^(.+)-[0-9]+$').optMap(parts, 'topology.kubernetes.io/region=' + parts[1])

# Source: hetznercloud/hcloud-cloud-controller-manager, hcloud/instances.go.
hetzner:
  labels: "failureDomain == '' ? null : 'topology.kubernetes.io/region=' + failureDomain"
