global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules/recording.yml
  - rules/alerts.yml

scrape_configs:
  # The rules and dashboards expect this job name.
  - job_name: fairsettle
    honor_labels: true # a worker and its target may both name the installation
    static_configs:
      # Each worker's own FAIRSETTLE_METRICS_HTTP. A load balancer would mix their counters.
      - targets: ["127.0.0.1:9464"]
      # A named installation's workers. The label lets an alert name it before any has answered.
      # - targets: ["127.0.0.1:9465"]
      #   labels: {installation: acme}
