apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tourd
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: tourd
  minReplicas: 2
  maxReplicas: 10
  metrics:
    # Served by prometheus-adapter, with ../prometheus-adapter.yaml.
    - type: Pods
      pods:
        metric:
          name: tourd_queue_depth
        target:
          type: AverageValue
          # The depth counts the requests being solved, so this is one for each core.
          averageValue: "4"
