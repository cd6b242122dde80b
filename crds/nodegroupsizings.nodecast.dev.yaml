---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodegroupsizings.nodecast.dev
spec:
  group: nodecast.dev
  names:
    categories:
    - nodecast
    kind: NodeGroupSizing
    plural: nodegroupsizings
    shortNames:
    - ngs
    singular: nodegroupsizing
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.clusterName
      name: Cluster
      type: string
    - jsonPath: .status.summary.cpu
      name: CPU
      type: string
    - jsonPath: .status.summary.memory
      name: Memory
      type: string
    - jsonPath: .status.summary.gpus
      name: GPUs
      type: string
    - jsonPath: .status.summary.min
      name: Min
      type: string
    - jsonPath: .status.summary.max
      name: Max
      type: string
    - jsonPath: .status.replicas
      name: Replicas
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Applied")].reason
      name: Applied
      type: string
    - jsonPath: .status.summary.warnings
      name: Warnings
      type: string
    - jsonPath: .status.conditions[?(@.type=="Autoscalable")].reason
      name: Autoscalable
      type: string
    - jsonPath: .status.infrastructure.kind
      name: Template
      priority: 1
      type: string
    - jsonPath: .status.infrastructure.version
      name: Version
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: nodecast's report on one node group.
        properties:
          spec:
            description: The node group that this object reports on. nodecast sets it.
            properties:
              groupKind:
                description: MachineDeployment, MachinePool or MachineSet.
                type: string
              groupName:
                description: The group's name, in this namespace.
                type: string
            required:
            - groupKind
            - groupName
            type: object
          status:
            description: The forecast, what was done with it, and what stands in the way.
            properties:
              annotations:
                additionalProperties:
                  type: string
                description: The autoscaler annotations that nodecast owns, or would own in Apply mode.
                nullable: true
                type: object
              autoscaler:
                description: The Cluster's autoscaler, if it is in sight.
                properties:
                  deployment:
                    description: Its Deployment, as namespace/name.
                    type: string
                  release:
                    description: The release that its image names, if it names one.
                    type: string
                required:
                - deployment
                type: object
              bootstrap:
                description: The bootstrap reference, and the version it is read at.
                properties:
                  apiGroup:
                    description: The object's API group.
                    type: string
                  kind:
                    description: The object's Kind.
                    type: string
                  name:
                    description: The object's name, in this namespace.
                    type: string
                  reason:
                    description: Why that version.
                    enum:
                    - ContractLabel
                    - HighestServed
                    - ConversionFallback
                    - Manifest
                    type: string
                  version:
                    description: The version that the Kind is read at.
                    type: string
                required:
                - apiGroup
                - kind
                - name
                type: object
              clusterName:
                description: The group's Cluster.
                type: string
              conditions:
                description: ReferencesResolved, CapacityKnown, Applied, Autoscalable and Ready.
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
              contestedWriteDigest:
                description: "While the group is contested: a digest of what is held back. Anything else is written at once."
                type: string
              contestedWriteTime:
                description: "While the group is contested: when nodecast last wrote to it."
                format: date-time
                type: string
              findings:
                description: Problems and caveats, worst first.
                items:
                  properties:
                    code:
                      description: The finding's name.
                      type: string
                    message:
                      description: What was found, then what to do.
                      type: string
                    severity:
                      description: An Error makes the group not Ready.
                      enum:
                      - Error
                      - Warning
                      - Info
                      type: string
                  required:
                  - code
                  - message
                  - severity
                  type: object
                type: array
              infrastructure:
                description: The infrastructure reference, and the version it is read at.
                properties:
                  apiGroup:
                    description: The object's API group.
                    type: string
                  kind:
                    description: The object's Kind.
                    type: string
                  name:
                    description: The object's name, in this namespace.
                    type: string
                  reason:
                    description: Why that version.
                    enum:
                    - ContractLabel
                    - HighestServed
                    - ConversionFallback
                    - Manifest
                    type: string
                  version:
                    description: The version that the Kind is read at.
                    type: string
                required:
                - apiGroup
                - kind
                - name
                type: object
              lastNodeShape:
                description: A digest of the forecast's annotations when the group last had replicas.
                type: string
              lastScaleUpFailure:
                description: The last scale-up that stalled. It stays until one succeeds.
                properties:
                  fewestReplicas:
                    description: >-
                      The fewest replicas that the group has had since. A scale-up has succeeded once
                      more than these are ready.
                    format: int64
                    type: integer
                  message:
                    description: What they said.
                    type: string
                  time:
                    description: When the group's conditions began to say that replicas were missing.
                    format: date-time
                    type: string
                required:
                - message
                - time
                type: object
              learned:
                description: What a real node of the group reported.
                properties:
                  allocatable:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: Its allocatable, by resource.
                    nullable: true
                    type: object
                  capacity:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: Its capacity, by resource.
                    nullable: true
                    type: object
                  failureDomain:
                    description: The group's only failure domain at the time. The zone holds only for that one.
                    type: string
                  labels:
                    additionalProperties:
                      type: string
                    description: >-
                      Its OS, architecture, instance type and zone labels, and those that learnLabels
                      names.
                    nullable: true
                    type: object
                  node:
                    description: The node that was read.
                    type: string
                  templates:
                    description: The templates that it was made from.
                    items:
                      properties:
                        digest:
                          description: A digest of its spec, which survives a move or a restore.
                          type: string
                        name:
                          description: The template, as Kind/name.
                          type: string
                        revision:
                          description: Its UID and generation, which survive a change of API version.
                          type: string
                      required:
                      - digest
                      - name
                      - revision
                      type: object
                    type: array
                required:
                - allocatable
                - capacity
                - labels
                - node
                - templates
                type: object
              learning:
                description: "While learning is on: the templates that a node must have been made from to be learned from."
                properties:
                  changedTime:
                    description: >-
                      When they last changed in a way that a Machine does not show. Only a later node
                      is learned from.
                    format: date-time
                    type: string
                  templates:
                    description: The group's current templates.
                    items:
                      properties:
                        digest:
                          description: A digest of its spec, which survives a move or a restore.
                          type: string
                        name:
                          description: The template, as Kind/name.
                          type: string
                        revision:
                          description: Its UID and generation, which survive a change of API version.
                          type: string
                      required:
                      - digest
                      - name
                      - revision
                      type: object
                    type: array
                required:
                - templates
                type: object
              learningSuspended:
                description: >-
                  True while a policy asks for learning and the controller runs without
                  --learn-from-nodes. What was learned is kept, but not used.
                type: boolean
              node:
                description: The node that the group would make.
                nullable: true
                properties:
                  allocatable:
                    additionalProperties:
                      properties:
                        deductions:
                          description: What was taken from capacity.
                          items:
                            properties:
                              from:
                                description: The field, policy, catalog or node that gave it.
                                type: string
                              name:
                                description: >-
                                  reserved, overhead, kube-reserved, system-reserved, reserved-cpus,
                                  eviction-hard or a hugepages resource.
                                type: string
                              source:
                                description: The sort of source that gave the value.
                                enum:
                                - Policy
                                - Learned
                                - Group
                                - Bootstrap
                                - TemplateStatus
                                - Profile
                                - Catalog
                                - Assumed
                                type: string
                              value:
                                description: The quantity.
                                x-kubernetes-int-or-string: true
                            required:
                            - name
                            - source
                            - value
                            type: object
                          type: array
                        source:
                          description: The source of the figure that the deductions start from.
                          enum:
                          - Policy
                          - Learned
                          - Group
                          - Bootstrap
                          - TemplateStatus
                          - Profile
                          - Catalog
                          - Assumed
                          type: string
                        value:
                          description: Capacity less the deductions; bytes are rounded down to a whole Mi.
                          x-kubernetes-int-or-string: true
                      required:
                      - source
                      - value
                      type: object
                    description: What is left for pods, by resource.
                    nullable: true
                    type: object
                  capacity:
                    additionalProperties:
                      properties:
                        from:
                          description: The field, policy, catalog or node that gave it.
                          type: string
                        source:
                          description: The sort of source that gave the value.
                          enum:
                          - Policy
                          - Learned
                          - Group
                          - Bootstrap
                          - TemplateStatus
                          - Profile
                          - Catalog
                          - Assumed
                          type: string
                        value:
                          description: The quantity.
                          x-kubernetes-int-or-string: true
                      required:
                      - source
                      - value
                      type: object
                    description: The nominal size, by resource.
                    nullable: true
                    type: object
                  labels:
                    additionalProperties:
                      properties:
                        from:
                          description: The field, policy, catalog or node that gave it.
                          type: string
                        source:
                          description: The sort of source that gave the value.
                          enum:
                          - Policy
                          - Learned
                          - Group
                          - Bootstrap
                          - TemplateStatus
                          - Profile
                          - Catalog
                          - Assumed
                          type: string
                        value:
                          description: The label's value.
                          type: string
                      required:
                      - source
                      - value
                      type: object
                    description: The node's labels, by key.
                    nullable: true
                    type: object
                  taints:
                    description: The node's lasting taints.
                    items:
                      properties:
                        effect:
                          description: The taint's effect.
                          enum:
                          - NoExecute
                          - NoSchedule
                          - PreferNoSchedule
                          type: string
                        from:
                          description: The field, policy, catalog or node that gave it.
                          type: string
                        key:
                          description: The taint's key.
                          type: string
                        source:
                          description: The sort of source that gave the value.
                          enum:
                          - Policy
                          - Learned
                          - Group
                          - Bootstrap
                          - TemplateStatus
                          - Profile
                          - Catalog
                          - Assumed
                          type: string
                        value:
                          description: The taint's value.
                          type: string
                      required:
                      - effect
                      - key
                      - source
                      type: object
                    type: array
                type: object
              plainForecast:
                additionalProperties:
                  x-kubernetes-int-or-string: true
                description: "Beside a learned node: what the other sources forecast as allocatable, by resource."
                nullable: true
                type: object
              policies:
                description: The policies that select the group, strongest first.
                items:
                  type: string
                type: array
              replicas:
                description: How many replicas the group wants.
                format: int64
                type: integer
              settings:
                additionalProperties:
                  properties:
                    policy:
                      description: The policy that gave it. For a list, every policy that added to it.
                      type: string
                    value:
                      description: The value in force.
                      type: string
                  required:
                  - policy
                  - value
                  type: object
                description: >-
                  Which policy gave each setting, by field. Labels, taints and resources name
                  theirs under `node`.
                nullable: true
                type: object
              summary:
                description: >-
                  The printer columns. The size is as it is or would be in Apply mode, and the
                  bounds are as they are, whoever set them.
                nullable: true
                properties:
                  cpu:
                    description: CPU of one node.
                    type: string
                  gpus:
                    description: GPUs of one node.
                    type: string
                  max:
                    description: The maximum size.
                    type: string
                  memory:
                    description: Memory of one node.
                    type: string
                  min:
                    description: The minimum size.
                    type: string
                  warnings:
                    description: The codes of the Warning findings.
                    type: string
                type: object
            type: object
            x-kubernetes-map-type: atomic
        required:
        - spec
        title: NodeGroupSizing
        type: object
    served: true
    storage: true
    subresources:
      status: {}
