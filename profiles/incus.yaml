apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: incus
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: LXCMachineTemplate
  whenUnsized: >-
    An instance without a flavor such as c2-m4, or limits.cpu and limits.memory in config, has no size in the
    template.
  node:
    defaults: "spec.?instanceType.orValue('') == 'virtual-machine' ? null : 'container'"
    catalogName: spec.?flavor
    # config beats the flavor. limits.cpu is a count, or a set such as 0-3,8.
    cpu: >-
      spec.?config[?'limits.cpu'].hasValue()
        ? spec.config['limits.cpu'].captures('^([0-9]+)$|^[0-9,-]+$').optMap(parts, parts[1] != '' ? int(parts[1])
          : sum(parts[0].split(',').map(range, range.split('-')).map(ends,
            1 + int(ends[size(ends) - 1]) - int(ends[0]))))
        : spec.?flavor.optFlatMap(name, name.captures('^(?:[md][0-9.]+-)*c([0-9.]+)(?:-[md][0-9.]+)*$'))
          .optMap(parts, math.ceil(amount(parts[1])))
    # In config, GB is decimal and GiB binary. A flavor's figures are GiB.
    memory: >-
      spec.?config[?'limits.memory'].hasValue()
        ? spec.config['limits.memory'].captures('^([0-9]+(?:[KMGT]i|[kMGT])?)B?$').optMap(parts, parts[1])
        : spec.?flavor.optFlatMap(name, name.captures('^(?:[cd][0-9.]+-)*m([0-9.]+)(?:-[cd][0-9.]+)*$'))
          .optMap(parts, parts[1] + 'Gi')
    ephemeralStorage: >-
      spec.?devices.orValue([]).filter(device, device.startsWith('root,'))[?0]
        .optFlatMap(device, device.captures(',size=([0-9]+(?:[KMGT]i|[kMGT])?)B?(?:,|$)')).optMap(parts, parts[1])
    gpuCount: size(spec.?devices.orValue([]).filter(device, device.matches(',type=gpu(,|$)')))
