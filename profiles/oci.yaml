apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: oci
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: OCIMachineTemplate
  whenUnsized: Set both ocpus and memoryInGBs on a flexible shape, whose default memory is not known. A fixed shape needs a catalog.
  node:
    instanceType: spec.?shape
    # An OCPU is two CPUs, except on Ampere A1.
    cpu: >-
      spec.?shapeConfig.?ocpus.optMap(ocpus,
        amount(ocpus) * (spec.?shape.orValue('').matches('[.](A1|Ampere)[.]') ? 1.0 : 2.0))
    memory: spec.?shapeConfig.?memoryInGBs.optMap(size, string(size) + 'Gi')
    ephemeralStorage: spec.?bootVolumeSizeInGBs.optMap(size, string(size) + 'Gi')
    gpuCount: spec.?shape.optFlatMap(name, name.captures('[.]GPU.*[.]([0-9]+)$')).optMap(parts, parts[1])
    gpuType: "spec.?shape.orValue('').contains('.MI3') ? 'amd.com/gpu' : null"
    architecture: "spec.?shape.orValue('').matches('Standard[.](A[0-9]|Ampere)[.]|GPU[.]GB') ? 'arm64' : null"
---
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: oci-pool
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: OCIMachinePool
  whenUnsized: Set both ocpus and memoryInGBs on a flexible shape, whose default memory is not known. A fixed shape needs a catalog.
  node:
    instanceType: spec.?instanceConfiguration.?shape
    # An OCPU is two CPUs, except on Ampere A1.
    cpu: >-
      spec.?instanceConfiguration.?shapeConfig.?ocpus.optMap(ocpus,
        amount(ocpus) * (spec.?instanceConfiguration.?shape.orValue('').matches('[.](A1|Ampere)[.]') ? 1.0 : 2.0))
    memory: spec.?instanceConfiguration.?shapeConfig.?memoryInGBs.optMap(size, string(size) + 'Gi')
    ephemeralStorage: >-
      spec.?instanceConfiguration.?instanceSourceViaImageConfig.?bootVolumeSizeInGBs.optMap(size, string(size) + 'Gi')
    gpuCount: >-
      spec.?instanceConfiguration.?shape.optFlatMap(name, name.captures('[.]GPU.*[.]([0-9]+)$')).optMap(parts, parts[1])
    gpuType: "spec.?instanceConfiguration.?shape.orValue('').contains('.MI3') ? 'amd.com/gpu' : null"
    architecture: >-
      spec.?instanceConfiguration.?shape.orValue('').matches('Standard[.](A[0-9]|Ampere)[.]|GPU[.]GB') ? 'arm64' : null
---
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: oci-managed-pool
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: OCIManagedMachinePool
  whenUnsized: Set both ocpus and memoryInGBs on a flexible shape, whose default memory is not known. A fixed shape needs a catalog.
  node:
    instanceType: spec.?nodeShape
    # An OCPU is two CPUs, except on Ampere A1.
    cpu: >-
      spec.?nodeShapeConfig.?ocpus.optMap(ocpus,
        amount(ocpus) * (spec.?nodeShape.orValue('').matches('[.](A1|Ampere)[.]') ? 1.0 : 2.0))
    memory: spec.?nodeShapeConfig.?memoryInGBs.optMap(size, string(size) + 'Gi')
    ephemeralStorage: spec.?nodeSourceViaImage.?bootVolumeSizeInGBs.optMap(size, string(size) + 'Gi')
    gpuCount: spec.?nodeShape.optFlatMap(name, name.captures('[.]GPU.*[.]([0-9]+)$')).optMap(parts, parts[1])
    gpuType: "spec.?nodeShape.orValue('').contains('.MI3') ? 'amd.com/gpu' : null"
    architecture: "spec.?nodeShape.orValue('').matches('Standard[.](A[0-9]|Ampere)[.]|GPU[.]GB') ? 'arm64' : null"
    labels: spec.?initialNodeLabels
    pods: spec.?nodePoolNodeConfig.?nodePoolPodNetworkOptionDetails.?vcnIpNativePodNetworkOptions.?maxPodsPerNode
