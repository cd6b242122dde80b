# Most slugs spell the size: s-2vcpu-4gb, and c-8 with 2 GiB a CPU. A GPU slug's figure is video memory, so those need
# a catalog.
apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: digitalocean
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: DOMachineTemplate
  node:
    instanceType: spec.?size
    cpu: >-
      spec.?size.optFlatMap(slug, slug.captures('-([0-9]+)vcpu-|^c-([0-9]+)(?:-intel)?$'))
        .optMap(parts, parts[1] + parts[2])
    memory: >-
      spec.?size.optFlatMap(slug, slug.captures('vcpu-([0-9]+)(gb|mb)|^c-([0-9]+)(?:-intel)?$'))
        .optMap(parts, parts[3] != '' ? string(2 * int(parts[3])) + 'Gi' : parts[1] + (parts[2] == 'gb' ? 'Gi' : 'Mi'))
    ephemeralStorage: >-
      spec.?size.optFlatMap(slug, slug.captures('vcpu-[0-9]+[gm]b-([0-9]+)gb')).optMap(parts, parts[1] + 'Gi')
