global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules/recording.yml
  - rules/alerts.yml

scrape_configs:
  # The rules and dashboards expect this job name, and one installation per Prometheus.
  - job_name: fairsettle
    static_configs:
      # Each worker's own FAIRSETTLE_HTTP. A load balancer's address would mix their counters.
      - targets: ["127.0.0.1:8080"]
