apiVersion: apps/v1
kind: Deployment
metadata:
  name: tourd
spec:
  # One more pod would wait for ever where no GPU is spare, so an old one goes first.
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  template:
    spec:
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      containers:
        - name: tourd
          resources:
            # The search runs on the cores.
            requests: {cpu: "8", memory: 8Gi}
            limits: {cpu: "8", memory: 8Gi, nvidia.com/gpu: 1}
