---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: instancecatalogs.nodecast.dev
spec:
  group: nodecast.dev
  names:
    categories:
    - nodecast
    kind: InstanceCatalog
    plural: instancecatalogs
    singular: instancecatalog
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.kinds
      name: Kinds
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
        description: Teaches nodecast the sizes of instance types.
        properties:
          spec:
            description: The sizes of named instance types.
            properties:
              instanceTypes:
                additionalProperties:
                  properties:
                    architecture:
                      description: The kubernetes.io/arch label.
                      pattern: ^[a-z0-9]([a-z0-9_]{0,30}[a-z0-9])?$
                      type: string
                    capacity:
                      additionalProperties:
                        maxLength: 40
                        minimum: 0.0
                        pattern: ^[+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                        x-kubernetes-int-or-string: true
                      description: "The nominal size, by resource: cpu, memory, ephemeral-storage, pods, hugepages-SIZE or an extended resource."
                      maxProperties: 64
                      nullable: true
                      type: object
                  required:
                  - capacity
                  type: object
                description: The types, by name. An entry replaces the built-in one of that name.
                maxProperties: 5000
                nullable: true
                type: object
              kinds:
                description: The infrastructure Kinds that use these names, as Kind or Kind.group.
                items:
                  maxLength: 317
                  type: string
                  x-kubernetes-validations:
                  - message: must be Kind or Kind.group, such as AWSMachineTemplate
                    rule: >-
                      self.matches('^[A-Za-z][A-Za-z0-9]*([.][a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$')
                maxItems: 64
                minItems: 1
                type: array
            required:
            - instanceTypes
            - kinds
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
        title: InstanceCatalog
        type: object
    served: true
    storage: true
    subresources:
      status: {}
