# A failure domain is a location here, not the zone label's value.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: hetzner
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: HCloudMachineTemplate
  overridesStatus: [memory]
  node:
    defaults: "'hetzner'"
    instanceType: spec.?type
    # Hetzner's GB is 1000 MiB (dmidecode output in SpareCores/sc-inspector-data), and the status writes it as G.
    memory: >-
      object.?status.?capacity.?memory.optFlatMap(size, string(size).captures('^([0-9.]+)G$'))
        .optMap(parts, amount(parts[1]) * 1000.0 * amount('1Mi'))
    architecture: "spec.?type.orValue('').startsWith('cax') ? 'arm64' : null"
---
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: hetzner-bare-metal
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: HetznerBareMetalMachineTemplate
  whenUnsized: The template selects a host, and does not say how large it is.
