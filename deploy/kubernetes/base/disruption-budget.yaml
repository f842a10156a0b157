apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tourd
spec:
  maxUnavailable: 1
  # A pod whose device has failed must not hold up its node's repair.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: tourd
