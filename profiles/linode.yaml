apiVersion: nodecast.dev/v1alpha1
kind: ProviderProfile
metadata:
  name: linode
spec:
  apiGroup: infrastructure.cluster.x-k8s.io
  kind: LinodeMachineTemplate
  node:
    instanceType: spec.?type
    # The provider passes this many millions of bytes on as MiB.
    ephemeralStorage: spec.?osDisk.?size.optMap(size, string(int(amount(size)) / 1000000) + 'Mi')
