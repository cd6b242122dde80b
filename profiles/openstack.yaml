apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: openstack
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: OpenStackMachineTemplate
  failureDomainIsZone: true
  overridesStatus: [ephemeralStorage]
  whenUnsized: Flavours are named by each site.
  node:
    # From v1beta2, flavor is an object. An ID is looked up, but it is not the node's label.
    catalogName: "has(spec.flavor) && type(spec.flavor) == map ? spec.flavor.?id : spec.?flavorID"
    instanceType: >-
      has(spec.flavor) && type(spec.flavor) == map ? spec.flavor.?filter.?name : has(spec.flavorID) ? null : spec.?flavor
    # The status has the root disk under "storage"; its "ephemeral-storage" is a second disk.
    ephemeralStorage: spec.?rootVolume.?sizeGiB.optMap(size, string(size) + 'Gi').or(object.?status.?capacity.?storage)
