apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: shop}
spec:
  topology:
    classRef: {name: base}
    version: v1.34.1
    workers:
      machineDeployments:
        - {name: web, class: worker}
        - name: batch
          class: worker
          variables:
            overrides: [{name: instanceType, value: m5.2xlarge}]
