# Write the forecast to every node group, and leave bounds and replicas alone.
apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata:
  name: apply-everywhere
spec: {}
