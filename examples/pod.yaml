# For nodecast why --pod. It forgets to tolerate the gpu group's taint.
apiVersion: v1
kind: Pod
metadata:
  name: trainer
spec:
  nodeSelector: {pool: gpu}
  containers:
    - name: train
      image: trainer
      resources:
        requests: {cpu: "8", memory: 64Gi}
        limits: {nvidia.com/gpu: 1}
