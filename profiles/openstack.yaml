apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: openstack
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: OpenStackMachineTemplate
  failureDomainIsZone: true
  overridesStatus: [ephemeralStorage]
  whenUnsized: Flavors are named by each site.
  node:
    # From v1beta2, flavor is an object. An ID is looked up, but it is not the node's label.
    catalogName: "has(spec.flavor) && type(spec.flavor) == map ? spec.flavor.?id : spec.?flavorID"
    instanceType: >-
      has(spec.flavor) && type(spec.flavor) == map ? spec.flavor.?filter.?name : has(spec.flavorID) ? null : spec.?flavor
    # A name such as SCS-4V-16-50 spells the CPUs, the GiB and the disk. Source: the Sovereign Cloud Stack's standard scs-0100.
    cpu: >-
      (has(spec.flavor) && type(spec.flavor) == map ? spec.flavor.?filter.?name.orValue('') : has(spec.flavorID) ? '' : spec.?flavor.orValue(''))
        .captures('^SCS-([0-9]+)[LVTC]i?[-:][0-9]').optMap(parts, parts[1])
    memory: >-
      (has(spec.flavor) && type(spec.flavor) == map ? spec.flavor.?filter.?name.orValue('') : has(spec.flavorID) ? '' : spec.?flavor.orValue(''))
        .captures('^SCS-[0-9]+[LVTC]i?[-:]([0-9]+(?:[.][0-9]+)?)').optMap(parts, parts[1] + 'Gi')
    # The status has the root disk under "storage"; its "ephemeral-storage" is a second disk.
    ephemeralStorage: >-
      spec.?rootVolume.?sizeGiB.optMap(size, string(size) + 'Gi').or(object.?status.?capacity.?storage).or(
        (has(spec.flavor) && type(spec.flavor) == map ? spec.flavor.?filter.?name.orValue('') : has(spec.flavorID) ? '' : spec.?flavor.orValue(''))
          .captures('^SCS-[0-9]+[LVTC]i?[-:][0-9.]+[uo]*[-:]([0-9]+)(?:[^0-9x]|$)').optMap(parts, parts[1] + 'Gi'))
