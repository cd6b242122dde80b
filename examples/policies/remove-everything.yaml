# Take back all that nodecast wrote; an empty group that relies on it can then no longer wake.
apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata:
  name: remove-everything
spec:
  priority: 1000000
  mode: Remove
