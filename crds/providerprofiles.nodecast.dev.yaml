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
              node:
                description: >-
                  CEL expressions. `spec` is spec.template.spec of a template and spec of
                  anything else; `object` is the whole object. Null or an empty optional means "not known".
                nullable: true
                properties:
                  architecture:
                    description: The kubernetes.io/arch label. x86_64 and aarch64 are understood too.
                    type: string
                  catalogName:
                    description: The name to look up in the catalogs, where it is not the instance type's label.
                    type: string
                  caveat:
                    description: >-
                      Why the forecast for this object may be incomplete. The text becomes a
                      ForecastIncomplete finding.
                    type: string
                  cpu:
                    description: "Logical CPUs: a number or a quantity."
                    type: string
                  ephemeralStorage:
                    description: "The root disk: a quantity, or a number of bytes."
                    type: string
                  gpuCount:
                    description: The number of GPUs.
                    type: string
                  gpuType:
                    description: The GPUs' resource name. Default nvidia.com/gpu.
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
                  labels:
                    description: "Node labels: a map, or a list of `key=value` strings or of {key, value}."
                    type: string
                  memory:
                    description: "Memory: a quantity, or a number of bytes."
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
