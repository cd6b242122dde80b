# A team's own policy, which reaches only its namespace: keep the group web between 2 and 20 nodes.
apiVersion: nodecast.dev/v1alpha1
kind: SizingPolicy
metadata:
  name: team
  namespace: default
spec:
  selector:
    clusterNames: [demo]
    names: [web]
  bounds:
    min: 2
    max: 20
    enforce: Min
