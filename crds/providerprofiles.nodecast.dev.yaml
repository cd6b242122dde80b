---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: providerprofiles.nodecast.dev
spec:
  group: nodecast.dev
  names:
    categories:
    - nodecast
    kind: ProviderProfile
    plural: providerprofiles
    singular: providerprofile
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.kind
      name: Kind
      type: string
    - jsonPath: .spec.apiGroup
      name: API-Group
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Teaches nodecast an infrastructure or bootstrap Kind.
        properties:
          spec:
            description: How to read a node's shape from the objects of one Kind.
            properties:
              alsoKinds:
                description: >-
                  More Kinds of the same API group whose `spec` reads the same way, such as a
                  template's plain twin.
                items:
                  type: string
                maxItems: 16
                type: array
              apiGroup:
                description: The Kind's API group.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: must be an API group without a version, such as infrastructure.cluster.x-k8s.io
                  rule: >-
                    self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
              defaults:
                additionalProperties:
                  description: >-
                    Each value is a CEL expression over the node's nominal size. Null means that
                    the next set decides.
                  properties:
                    caveat:
                      description: >-
                        Why these figures may not hold for the node. The text becomes a
                        ForecastIncomplete finding.
                      type: string
                    ephemeralStorage:
                      description: The root disk, where the object gives none.
                      type: string
                    evictionHard:
                      description: The kubelet's hard eviction thresholds, as quantities or percentages.
                      nullable: true
                      properties:
                        cpu:
                          description: A quantity, or a number of CPUs.
                          type: string
                        ephemeralStorage:
                          description: A quantity, or a number of bytes.
                          type: string
                        memory:
                          description: A quantity, or a number of bytes.
                          type: string
                      type: object
                    kubeReserved:
                      description: The kubelet's kubeReserved.
                      nullable: true
                      properties:
                        cpu:
                          description: A quantity, or a number of CPUs.
                          type: string
                        ephemeralStorage:
                          description: A quantity, or a number of bytes.
                          type: string
                        memory:
                          description: A quantity, or a number of bytes.
                          type: string
                      type: object
                    labels:
                      description: Labels that are added to the node, in any form that `node.labels` may yield.
                      type: string
                    overhead:
                      description: An estimate of what the kernel, the firmware and partitions keep.
                      nullable: true
                      properties:
                        cpu:
                          description: A quantity, or a number of CPUs.
                          type: string
                        ephemeralStorage:
                          description: A quantity, or a number of bytes.
                          type: string
                        memory:
                          description: A quantity, or a number of bytes.
                          type: string
                      type: object
                    pods:
                      description: The most pods, where nothing else says.
                      type: string
                    systemReserved:
                      description: The kubelet's systemReserved.
                      nullable: true
                      properties:
                        cpu:
                          description: A quantity, or a number of CPUs.
                          type: string
                        ephemeralStorage:
                          description: A quantity, or a number of bytes.
                          type: string
                        memory:
                          description: A quantity, or a number of bytes.
                          type: string
                      type: object
                    taints:
                      description: Taints that are added to the node, likewise.
                      type: string
                    userConfig:
                      description: >-
                        What a map in the user's KubeletConfiguration does to the same map here.
                        Default Replaces.
                      enum:
                      - Replaces
                      - Merges
                      - Ignored
                      type: string
                    userFlag:
                      description: What the user's kubelet flag does to the same map here. Default Replaces.
                      enum:
                      - Replaces
                      - Merges
                      - Ignored
                      type: string
                  type: object
                description: >-
                  Sets of figures that `node.defaults` can name. One that is named like a
                  built-in set replaces it for this Kind.
                maxProperties: 16
                nullable: true
                type: object
              failureDomainIsZone:
                description: Whether a failure domain's name is the node's topology.kubernetes.io/zone label.
                type: boolean
              kind:
                description: The infrastructure or bootstrap Kind.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: must be a Kind such as AWSMachineTemplate
                  rule: self.matches('^[A-Za-z][A-Za-z0-9]*$')
              knownVersions:
                description: "The versions that the profile was written for. At any other, a field may have moved: `known` is false, and the group gets ForecastIncomplete. Default: all."
                items:
                  type: string
                maxItems: 16
                type: array
              node:
                description: >-
                  CEL expressions. `spec` is spec.template.spec of a template and spec of
                  anything else; `object` is the whole object; `known` is whether its version is known.
                  Null or an empty optional means "not known".
                nullable: true
                properties:
                  architecture:
                    description: The kubernetes.io/arch label. x86_64 and aarch64 are understood too.
                    type: string
                  catalogName:
                    description: >-
                      The name to look up in the catalogs, where it is not the instance type's label.
                      Of a list, the smallest type is forecast.
                    type: string
                  caveat:
                    description: >-
                      Why the forecast for this object may be incomplete. The text becomes a
                      ForecastIncomplete finding.
                    type: string
                  cpu:
                    description: "Logical CPUs: a number or a quantity."
                    type: string
                  defaults:
                    description: "What the machine, distribution or service does unasked: the name of a set of defaults, or a list, strongest first."
                    type: string
                  ephemeralStorage:
                    description: "The root disk: a quantity, or a number of bytes."
                    type: string
                  failureDomains:
                    description: >-
                      A pool's own failure domains, as a list that replaces the group's. An empty one
                      means that they are not known.
                    type: string
                  gpuCount:
                    description: The number of GPUs.
                    type: string
                  gpuType:
                    description: The GPUs' resource name. Default nvidia.com/gpu.
                    type: string
                  hasMachines:
                    description: "Whether a pool's nodes each have a Machine. Default: whether it has status.infrastructureMachineKind."
                    type: string
                  instanceType:
                    description: >-
                      The node.kubernetes.io/instance-type label, which is also looked up in the
                      catalogs.
                    type: string
                  kubeletConfig:
                    description: "A KubeletConfiguration: a map, or YAML text."
                    type: string
                  kubeletFlags:
                    description: "Kubelet flags: a map, a command line, or a list of `name=value` strings or of {name, value}. Leading dashes are optional."
                    type: string
                  kubeletLabels:
                    description: >-
                      Node labels that are passed to the kubelet's node-labels flag, in the same
                      forms. One that a kubelet may not set gives KubeletWouldRefuse.
                    type: string
                  labels:
                    description: "Node labels: a map, or a list of `key=value` strings or of {key, value}."
                    type: string
                  maxReplicas:
                    description: The most nodes that a pool's own settings allow.
                    type: string
                  memory:
                    description: "Memory: a quantity, or a number of bytes."
                    type: string
                  minReplicas:
                    description: The fewest nodes that a pool's own settings allow.
                    type: string
                  operatingSystem:
                    description: The kubernetes.io/os label, in any case.
                    type: string
                  pods:
                    description: The most pods.
                    type: string
                  taints:
                    description: "Node taints: a list of `key=value:Effect` strings or of {key, value, effect}."
                    type: string
                  usesBootstrapData:
                    description: >-
                      False for a managed service that ignores the group's bootstrap Secret. Default
                      true.
                    type: string
                  volumes:
                    description: "The other disks: a list of {device, size}. One that the bootstrap config mounts at the kubelet's directory replaces the root disk."
                    type: string
                  zonePrefix:
                    description: >-
                      What comes before a failure domain's name in the zone label. It stands in for
                      failureDomainIsZone.
                    type: string
                type: object
              overridesStatus:
                description: Names under `node` that beat the template's status, where they yield a value.
                items:
                  enum:
                  - cpu
                  - memory
                  - ephemeralStorage
                  - pods
                  - gpuCount
                  - gpuType
                  - architecture
                  - operatingSystem
                  - instanceType
                  - labels
                  - taints
                  - kubeletFlags
                  - kubeletConfig
                  type: string
                type: array
              parser:
                description: A bootstrap format that nodecast parses itself, besides the expressions.
                enum:
                - KubeadmPatches
                - Talos
                - K0s
                type: string
              versions:
                description: "The versions that the profile reads. Default: all."
                items:
                  type: string
                maxItems: 16
                type: array
              whenUnsized:
                description: What users are told when an object of this Kind gives no cpu or memory.
                maxLength: 512
                type: string
            required:
            - apiGroup
            - kind
            type: object
          status:
            description: Whether nodecast can use this object.
            properties:
              conditions:
                description: Ready, and why not.
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people. A problem's message ends with its remedy.
                      type: string
                    observedGeneration:
                      description: The generation that was judged.
                      format: int64
                      type: integer
                    reason:
                      description: Why, in one word that programs can rely on.
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: What the condition is about.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        title: ProviderProfile
        type: object
    served: true
    storage: true
    subresources:
      status: {}
