# Alerts for replicas that are scraped as the job "tourd". The thresholds are a start: tune them.
groups:
  - name: tourd
    rules:
      - alert: TourdUnavailable
        expr: absent(tourd_ready{job="tourd"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No replica is ready.

      - alert: TourdReplicaDown
        expr: up{job="tourd"} == 0 or tourd_ready == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is not ready, or cannot be scraped."

      - alert: TourdRestarting
        expr: changes(process_start_time_seconds{job="tourd"}[30m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has restarted {{ $value }} times in half an hour."

      - alert: TourdFaults
        expr: |
          sum by (job, instance, outcome) (
            increase(tourd_problems_total{outcome=~"internal_error|device_failed|out_of_memory"}[10m])
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has answered with {{ $labels.outcome }}. See its log."

      - alert: TourdRefusing
        expr: |
          sum by (job) (rate(tourd_requests_total{route=~"solve|batch", outcome=~".+_full|time_limit"}[5m]))
            / sum by (job) (rate(tourd_requests_total{route=~"solve|batch"}[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests get a 503 for load. Add replicas."

      - alert: TourdQueueFilling
        expr: avg_over_time(tourd_queue_depth[5m]) / tourd_queue_limit > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The queue of {{ $labels.instance }} is {{ $value | humanizePercentage }} full."

      # The wait and not the total time, which each request chooses by its size and effort.
      - alert: TourdLongWaits
        expr: |
          histogram_quantile(0.99, sum by (job, le) (rate(tourd_queue_duration_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One problem in a hundred waits for over a second before work on it starts.

      - alert: TourdReloadFailed
        expr: tourd_last_reload_successful == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not reload, and would not start with those files."

      - alert: TourdMixedModels
        expr: count by (job) (count by (job, model) (tourd_model_info)) > 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The replicas have different weights, so they give different answers.
