apiVersion: apps/v1
kind: Deployment
metadata:
  name: tourd
spec:
  template:
    spec:
      containers:
        - name: tourd
          resources:
            # tourd takes its number of threads from the CPU limit.
            requests: {cpu: "4", memory: 4Gi}
            limits: {cpu: "4", memory: 4Gi}
