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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sizingpolicies.nodecast.dev
spec:
  group: nodecast.dev
  names:
    categories:
    - nodecast
    kind: SizingPolicy
    plural: sizingpolicies
    shortNames:
    - szp
    singular: sizingpolicy
  scope: Namespaced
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
        description: Governs node groups in its own namespace.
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
        title: SizingPolicy
        type: object
    served: true
    storage: true
    subresources:
      status: {}
