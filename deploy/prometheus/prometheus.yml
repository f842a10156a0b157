# The Compose file's Prometheus. The alerts and the dashboard expect the job's name.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: tourd
    static_configs:
      - targets: [tourd:8080]
