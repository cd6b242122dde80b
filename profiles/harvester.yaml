apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: harvester
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: HarvesterMachineTemplate
  node:
    cpu: spec.?cpu
    memory: spec.?memory
    # A bootOrder of 0 means unset.
    ephemeralStorage: >-
      (spec.?volumes.orValue([]).filter(volume, volume.?bootOrder.orValue(0) > 0).sortBy(volume, volume.bootOrder)
        + spec.?volumes.orValue([]))[?0].?volumeSize
