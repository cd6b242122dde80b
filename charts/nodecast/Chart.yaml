apiVersion: v2
name: nodecast
description: Forecasts each Cluster API node group's next node, so that the cluster autoscaler can scale it from zero
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.30.0-0"
keywords: [cluster-api, cluster-autoscaler]
annotations:
  artifacthub.io/license: Apache-2.0
