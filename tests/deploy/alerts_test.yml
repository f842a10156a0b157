# For `promtool test rules`. Samples are a minute apart. Each alert has a case that fires and one
# that must not.
rule_files:
  - ../../deploy/prometheus/alerts.yml

tests:
  - name: one replica goes down, and later the other stops being ready
    interval: 1m
    input_series:
      - {series: 'up{job="tourd", instance="a"}', values: 1 0x30}
      - {series: 'up{job="tourd", instance="b"}', values: 1x30}
      - {series: 'up{job="other", instance="c"}', values: 0x30}
      - {series: 'tourd_ready{job="tourd", instance="a"}', values: 1 stale}
      - {series: 'tourd_ready{job="tourd", instance="b"}', values: 1x9 0x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: TourdReplicaDown}
      - {eval_time: 9m, alertname: TourdUnavailable}
      - eval_time: 12m
        alertname: TourdUnavailable
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No replica is ready.}
      - eval_time: 16m
        alertname: TourdReplicaDown
        exp_alerts:
          - exp_labels: {severity: warning, job: tourd, instance: a}
            exp_annotations: {summary: "a is not ready, or cannot be scraped."}
          - exp_labels: {severity: warning, job: tourd, instance: b}
            exp_annotations: {summary: "b is not ready, or cannot be scraped."}

  - name: a crash loop, beside a single restart
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="tourd", instance="a"}', values: 1 2 2 3 3 4 4}
      - {series: 'process_start_time_seconds{job="tourd", instance="b"}', values: 1 2x5}
    alert_rule_test:
      - eval_time: 6m
        alertname: TourdRestarting
        exp_alerts:
          - exp_labels: {severity: warning, job: tourd, instance: a}
            exp_annotations: {summary: a has restarted 3 times in half an hour.}

  - name: one fault of the server's, among many of the clients'
    interval: 1m
    input_series:
      - {series: 'tourd_problems_total{instance="a", outcome="internal_error"}', values: 0x4 1x20}
      - {series: 'tourd_problems_total{instance="a", outcome="invalid_request"}', values: 0+50x25}
    alert_rule_test:
      - eval_time: 6m
        alertname: TourdFaults
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, outcome: internal_error}
            exp_annotations: {summary: a has answered with internal_error. See its log.}
      - {eval_time: 20m, alertname: TourdFaults}

  - name: overload begins after a quarter of an hour
    interval: 1m
    input_series:
      - {series: 'tourd_requests_total{route="solve", outcome="ok"}', values: 0+800x40}
      - {series: 'tourd_requests_total{route="solve", outcome="invalid_request"}', values: 0+100x40}
      - {series: 'tourd_requests_total{route="health", outcome="ok"}', values: 0+9000x40}
      - {series: 'tourd_requests_total{route="solve", outcome="queue_full"}', values: 0x14 0+100x25}
      - {series: 'tourd_queue_depth{instance="a"}', values: 500x14 900x25}
      - {series: 'tourd_queue_limit{instance="a"}', values: 1000x40}
      - {series: 'tourd_queue_duration_seconds_bucket{le="1"}', values: 0+800x14 12000+700x25}
      - {series: 'tourd_queue_duration_seconds_bucket{le="2.5"}', values: 0+800x40}
      - {series: 'tourd_queue_duration_seconds_bucket{le="+Inf"}', values: 0+800x40}
    alert_rule_test:
      - {eval_time: 14m, alertname: TourdRefusing}
      - {eval_time: 14m, alertname: TourdQueueFilling}
      - {eval_time: 14m, alertname: TourdLongWaits}
      - eval_time: 30m
        alertname: TourdRefusing
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: 10% of requests get a 503 for load. Add replicas.}
      - eval_time: 30m
        alertname: TourdQueueFilling
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: The queue of a is 90% full.}
      - eval_time: 30m
        alertname: TourdLongWaits
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: One problem in a hundred waits for over a second before work on it starts.

  - name: new weights reach one replica only
    interval: 1m
    input_series:
      - {series: 'tourd_model_info{instance="a", model="old"}', values: 1x90}
      - {series: 'tourd_model_info{instance="b", model="old"}', values: 1x39 stale}
      - {series: 'tourd_model_info{instance="b", model="new"}', values: _x40 1x50}
      - {series: 'tourd_last_reload_successful{instance="a"}', values: 1x39 0x50}
      - {series: 'tourd_last_reload_successful{instance="b"}', values: 1x90}
    alert_rule_test:
      - eval_time: 50m
        alertname: TourdReloadFailed
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a could not reload, and would not start with those files."}
      - {eval_time: 60m, alertname: TourdMixedModels}
      - eval_time: 75m
        alertname: TourdMixedModels
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The replicas have different weights, so they give different answers.
