# Values for prometheus-adapter's Helm chart, which hands the autoscaler each pod's queue depth.
rules:
  custom:
    - seriesQuery: tourd_queue_depth{namespace!="",pod!=""}
      resources:
        overrides:
          namespace: {resource: namespace}
          pod: {resource: pod}
      metricsQuery: avg by (<<.GroupBy>>) (avg_over_time(<<.Series>>{<<.LabelMatchers>>}[2m]))
