# Let every group labelled autoscaling=from-zero scale between 0 and 10 nodes.
apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata:
  name: scale-from-zero
spec:
  selector:
    matchLabels:
      autoscaling: from-zero
  bounds:
    min: 0
    max: 10
