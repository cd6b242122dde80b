---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clustersizingpolicies.nodecast.dev
spec:
  group: nodecast.dev
  names:
    categories:
    - nodecast
    kind: ClusterSizingPolicy
    plural: clustersizingpolicies
    shortNames:
    - cszp
    singular: clustersizingpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.mode
      name: Mode
      type: string
    - jsonPath: .spec.priority
      name: Priority
      priority: 1
      type: integer
    - jsonPath: .status.active
      name: Active
      priority: 1
      type: boolean
    - jsonPath: .status.selectedGroups
      name: Groups
      type: integer
    - jsonPath: .status.readyGroups
      name: Groups-Ready
      type: integer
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
        description: Governs node groups in every namespace.
        properties:
          spec:
            default: {}
            description: "Which node groups are governed, and how. Every field is optional: `spec: {}` applies the forecast to every group in scope."
            properties:
              activeDuring:
                description: "The times at which the policy counts; any one window is enough. Omitted: always."
                items:
                  properties:
                    days:
                      description: "The days on which it starts. Omitted: all."
                      items:
                        enum:
                        - Mon
                        - Tue
                        - Wed
                        - Thu
                        - Fri
                        - Sat
                        - Sun
                        type: string
                      maxItems: 7
                      type: array
                    from:
                      description: Its first minute by the wall clock, such as "08:00".
                      pattern: ^([01]?[0-9]|2[0-3]):[0-5][0-9]$
                      type: string
                    timeZone:
                      description: An IANA zone such as Europe/Berlin. Default UTC.
                      maxLength: 64
                      type: string
                    to:
                      description: The first minute after it. One that is not after from is on the next day.
                      pattern: ^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$
                      type: string
                  required:
                  - from
                  - to
                  type: object
                maxItems: 16
                type: array
              adopt:
                description: >-
                  Take over, once, each annotation that someone else set and nodecast has a value
                  for. Default false.
                type: boolean
              autoscalerOptions:
                description: The autoscaler's per-group options.
                nullable: true
                properties:
                  maxNodeProvisionTime:
                    description: How long the autoscaler waits for a node to register.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s, 20m or 1h30m
                      rule: self.matches('^(0|([0-9]{1,6}([.][0-9]+)?(ns|us|ms|s|m|h))+)$')
                  maxNodeStartupTime:
                    description: >-
                      How long it waits for a registered node to become Ready. Read from autoscaler
                      1.35.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s, 20m or 1h30m
                      rule: self.matches('^(0|([0-9]{1,6}([.][0-9]+)?(ns|us|ms|s|m|h))+)$')
                  scaleDownGpuUtilizationThreshold:
                    description: The share of its GPUs below which a node may be removed.
                    maxLength: 16
                    type: string
                    x-kubernetes-validations:
                    - message: must be a number from 0 to 1 in quotes, such as "0.5"
                      rule: self.matches('^(0|0?[.][0-9]+|1([.]0+)?)$')
                  scaleDownUnneededTime:
                    description: How long a node must be unneeded before it is removed.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s, 20m or 1h30m
                      rule: self.matches('^(0|([0-9]{1,6}([.][0-9]+)?(ns|us|ms|s|m|h))+)$')
                  scaleDownUnreadyTime:
                    description: How long a node that is not Ready must be unneeded before it is removed.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s, 20m or 1h30m
                      rule: self.matches('^(0|([0-9]{1,6}([.][0-9]+)?(ns|us|ms|s|m|h))+)$')
                  scaleDownUtilizationThreshold:
                    description: A node used less than this may be removed.
                    maxLength: 16
                    type: string
                    x-kubernetes-validations:
                    - message: must be a number from 0 to 1 in quotes, such as "0.5"
                      rule: self.matches('^(0|0?[.][0-9]+|1([.]0+)?)$')
                type: object
              autoscalersAreScoped:
                description: >-
                  Your word that every autoscaler which nodecast cannot see is limited to its own
                  Cluster. The selected groups then get their first bounds. Default false.
                type: boolean
              bounds:
                description: The autoscaler's minimum and maximum size for each group.
                nullable: true
                properties:
                  enforce:
                    description: >-
                      None (the default) never changes replicas. Min raises them to min, and Both
                      also lowers them to max, once per pair of bounds.
                    enum:
                    - None
                    - Min
                    - Both
                    type: string
                  max:
                    description: The most nodes.
                    format: int32
                    maximum: 2147483647.0
                    minimum: 0.0
                    type: integer
                  min:
                    description: The fewest nodes. 0 lets the group scale from zero.
                    format: int32
                    maximum: 2147483647.0
                    minimum: 0.0
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: min must not be greater than max
                  rule: "!has(self.min) || !has(self.max) || self.min <= self.max"
              ignoreFindings:
                description: Codes of Warning and Info findings to leave out. Errors cannot be ignored.
                items:
                  maxLength: 63
                  type: string
                  x-kubernetes-validations:
                  - message: must be a finding's code such as VersionSkew
                    rule: self.matches('^[A-Z][A-Za-z]*$')
                maxItems: 64
                type: array
              learnFromNodes:
                description: >-
                  Learn the shape from a real node. The controller must run with
                  --learn-from-nodes. Default false.
                type: boolean
              learnLabels:
                description: >-
                  Keys of further labels to learn from a real node, such as those that appear
                  only after boot.
                items:
                  maxLength: 317
                  type: string
                  x-kubernetes-validations:
                  - message: must be a label key such as pool or example.com/pool
                    rule: >-
                      self.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                maxItems: 64
                type: array
              mode:
                description: >-
                  Apply (the default) writes the annotations. Observe writes nothing. Remove
                  takes back all that nodecast wrote.
                enum:
                - Apply
                - Observe
                - Remove
                type: string
              node:
                description: Facts about the node that beat every other source.
                nullable: true
                properties:
                  capacity:
                    additionalProperties:
                      maxLength: 40
                      minimum: 0.0
                      pattern: ^[+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                      x-kubernetes-int-or-string: true
                    description: >-
                      The node's capacity, by resource. Zero cancels a resource that another source
                      gives.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: >-
                        every key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or an
                        extended resource such as nvidia.com/gpu
                      rule: >-
                        self.all(key, size(key) <= 317 &&
                        key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-[0-9]+[A-Za-z]*|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                  csiDrivers:
                    additionalProperties:
                      format: int32
                      maximum: 2147483647.0
                      minimum: 0.0
                      type: integer
                    description: The most volumes that each CSI driver can attach.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: every key must be a CSI driver's name such as ebs.csi.aws.com
                      rule: >-
                        self.all(key, size(key) <= 317 &&
                        key.matches('^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                  draDriver:
                    description: >-
                      The DRA driver that offers the node's GPUs. It is published in place of the
                      GPU's resource name.
                    maxLength: 63
                    type: string
                    x-kubernetes-validations:
                    - message: must be a driver's name such as gpu.nvidia.com
                      rule: >-
                        self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                  ignoreTaints:
                    description: Keys of start-up taints, which stay out of the forecast.
                    items:
                      maxLength: 317
                      type: string
                      x-kubernetes-validations:
                      - message: must be a label key such as pool or example.com/pool
                        rule: >-
                          self.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                    maxItems: 64
                    type: array
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "must be a label value: letters, digits, and inner '-', '_' or '.'"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$')
                    description: Labels that the node will have.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: every key must be a label key such as pool or example.com/pool
                      rule: >-
                        self.all(key, size(key) <= 317 &&
                        key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                  reserved:
                    additionalProperties:
                      maxLength: 40
                      minimum: 0.0
                      pattern: ^[+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                      x-kubernetes-int-or-string: true
                    description: >-
                      What is not available to pods, by resource. It replaces all derived deductions
                      for that resource.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: >-
                        every key must be cpu, memory, ephemeral-storage, pods, hugepages-SIZE or an
                        extended resource such as nvidia.com/gpu
                      rule: >-
                        self.all(key, size(key) <= 317 &&
                        key.matches('^(cpu|memory|ephemeral-storage|pods|hugepages-[0-9]+[A-Za-z]*|[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)$'))
                  taints:
                    description: Taints that the node will have.
                    items:
                      properties:
                        effect:
                          description: What happens to pods that do not tolerate it.
                          enum:
                          - NoExecute
                          - NoSchedule
                          - PreferNoSchedule
                          type: string
                        key:
                          description: The taint's key.
                          maxLength: 317
                          type: string
                          x-kubernetes-validations:
                          - message: must be a label key such as pool or example.com/pool
                            rule: >-
                              self.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                        value:
                          description: The taint's value.
                          maxLength: 63
                          type: string
                          x-kubernetes-validations:
                          - message: "must be a label value: letters, digits, and inner '-', '_' or '.'"
                            rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$')
                      required:
                      - effect
                      - key
                      type: object
                    maxItems: 64
                    type: array
                  zoneLabels:
                    description: More label keys that carry the node's zone, such as a CSI driver's.
                    items:
                      maxLength: 317
                      type: string
                      x-kubernetes-validations:
                      - message: must be a label key such as pool or example.com/pool
                        rule: >-
                          self.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                    maxItems: 64
                    type: array
                type: object
              priority:
                description: >-
                  Where policies disagree, the higher priority wins, then a SizingPolicy over a
                  ClusterSizingPolicy, then the name that sorts first. Default 0.
                format: int32
                maximum: 2147483647.0
                minimum: -2147483648.0
                type: integer
              publish:
                description: >-
                  Allocatable (the default) publishes what is left for pods. Capacity publishes
                  the nominal size.
                enum:
                - Allocatable
                - Capacity
                type: string
              selector:
                description: >-
                  The groups that the policy governs. All given parts must match, and a list that
                  is empty matches nothing.
                nullable: true
                properties:
                  clusterClass:
                    description: The ClusterClass of the group's Cluster.
                    properties:
                      name:
                        description: The ClusterClass's name.
                        maxLength: 253
                        minLength: 1
                        type: string
                      namespace:
                        description: "The ClusterClass's namespace. Omitted: any."
                        maxLength: 63
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  clusterNames:
                    description: Names of Clusters.
                    items:
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    maxItems: 1000
                    nullable: true
                    type: array
                  clusterSelector:
                    description: >-
                      The labels of the group's Cluster. A group whose Cluster does not exist never
                      matches.
                    nullable: true
                    properties:
                      matchExpressions:
                        description: Requirements on its labels.
                        items:
                          properties:
                            key:
                              description: The label's key.
                              maxLength: 317
                              type: string
                              x-kubernetes-validations:
                              - message: must be a label key such as pool or example.com/pool
                                rule: >-
                                  self.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                            operator:
                              description: How the label relates to the values.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: The values, for In and NotIn.
                              items:
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                type: string
                              maxItems: 1000
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-validations:
                          - message: >-
                              values must be given with In and NotIn, and left out with Exists and
                              DoesNotExist
                            rule: >-
                              (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                              0)
                        maxItems: 64
                        nullable: true
                        type: array
                      matchLabels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                          x-kubernetes-validations:
                          - message: "must be a label value: letters, digits, and inner '-', '_' or '.'"
                            rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$')
                        description: Labels that it must have.
                        maxProperties: 64
                        nullable: true
                        type: object
                        x-kubernetes-validations:
                        - message: every key must be a label key such as pool or example.com/pool
                          rule: >-
                            self.all(key, size(key) <= 317 &&
                            key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                    type: object
                  infrastructureKinds:
                    description: Kinds of the group's infrastructure reference, as Kind or Kind.group.
                    items:
                      maxLength: 317
                      type: string
                      x-kubernetes-validations:
                      - message: must be Kind or Kind.group, such as AWSMachineTemplate
                        rule: >-
                          self.matches('^[A-Za-z][A-Za-z0-9]*([.][a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$')
                    maxItems: 64
                    nullable: true
                    type: array
                  matchExpressions:
                    description: Requirements on the group's own labels.
                    items:
                      properties:
                        key:
                          description: The label's key.
                          maxLength: 317
                          type: string
                          x-kubernetes-validations:
                          - message: must be a label key such as pool or example.com/pool
                            rule: >-
                              self.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                        operator:
                          description: How the label relates to the values.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: The values, for In and NotIn.
                          items:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 1000
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: >-
                          values must be given with In and NotIn, and left out with Exists and
                          DoesNotExist
                        rule: >-
                          (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                          0)
                    maxItems: 64
                    nullable: true
                    type: array
                  matchLabels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "must be a label value: letters, digits, and inner '-', '_' or '.'"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$')
                    description: Labels that the group itself must have.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: every key must be a label key such as pool or example.com/pool
                      rule: >-
                        self.all(key, size(key) <= 317 &&
                        key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                  names:
                    description: Names of groups.
                    items:
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    maxItems: 1000
                    nullable: true
                    type: array
                  namespaces:
                    description: >-
                      Namespaces, for a ClusterSizingPolicy. A SizingPolicy never reaches outside its
                      own.
                    items:
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    maxItems: 1000
                    nullable: true
                    type: array
                type: object
              tenantLimits:
                description: >-
                  The most that a SizingPolicy may ask for the selected groups. The lowest limit
                  binds, whatever its priority.
                nullable: true
                properties:
                  enforce:
                    description: The strongest bounds.enforce, in the order None, Min, Both.
                    enum:
                    - None
                    - Min
                    - Both
                    type: string
                  learnFromNodes:
                    description: If false, a SizingPolicy cannot turn learning on.
                    type: boolean
                  max:
                    description: The highest bounds.max.
                    format: int32
                    maximum: 2147483647.0
                    minimum: 0.0
                    type: integer
                  min:
                    description: The highest bounds.min.
                    format: int32
                    maximum: 2147483647.0
                    minimum: 0.0
                    type: integer
                type: object
            type: object
          status:
            description: Whether nodecast can use this policy, and what it selects.
            properties:
              active:
                description: "With activeDuring: whether one of its windows is open."
                type: boolean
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
              installs:
                description: Where several installs split a fleet, each one's share of the counts.
                items:
                  properties:
                    name:
                      description: The namespace and name of the install's Lease.
                      type: string
                    readyGroups:
                      description: How many of those are Ready.
                      format: int64
                      type: integer
                    selectedGroups:
                      description: How many of that install's groups the policy selects.
                      format: int64
                      type: integer
                  required:
                  - name
                  - readyGroups
                  - selectedGroups
                  type: object
                type: array
              nextTransitionTime:
                description: "With activeDuring: when that next changes."
                format: date-time
                type: string
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              readyGroups:
                description: How many of those are Ready.
                format: int64
                type: integer
              selectedGroups:
                description: How many node groups the policy selects.
                format: int64
                type: integer
            type: object
        title: ClusterSizingPolicy
        type: object
    served: true
    storage: true
    subresources:
      status: {}
