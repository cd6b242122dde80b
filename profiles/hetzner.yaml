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
    instanceType: spec.?type
    # The status has the decimal suffix; the catalog's binary figure should hold whether or not it is filled in.
    memory: >-
      object.?status.?capacity.?memory.optFlatMap(size, string(size).captures('^([0-9.]+)G$'))
        .optMap(parts, parts[1] + 'Gi')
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
