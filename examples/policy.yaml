# Writes the forecast to every group labelled autoscale=true, and lets each scale from 0 to 10.
apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata:
  name: autoscale
spec:
  selector:
    matchLabels: {autoscale: "true"}
  bounds: {min: 0, max: 10}
