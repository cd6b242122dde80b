# Staging's groups may be empty at night, and have three nodes from each weekday's morning.
apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata:
  name: staging
spec:
  selector:
    clusterSelector: {matchLabels: {env: staging}}
  bounds: {min: 0, max: 10}
---
apiVersion: nodecast.dev/v1alpha1
kind: ClusterSizingPolicy
metadata:
  name: staging-office-hours
spec:
  priority: 1
  selector:
    clusterSelector: {matchLabels: {env: staging}}
  activeDuring:
    - {days: [Mon, Tue, Wed, Thu, Fri], from: "08:00", to: "18:00", timeZone: Europe/Berlin}
  bounds: {min: 3, enforce: Min}
