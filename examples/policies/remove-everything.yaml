# Take back all that nodecast wrote, and put back what it adopted. An empty group that relies on nodecast can then no longer wake.
apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata:
  name: remove-everything
spec:
  priority: 1000000
  mode: Remove
