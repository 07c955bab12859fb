rule_files: [../rules/recording.yml, ../rules/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a draw waits for its beacon, and is then settled
    interval: 1m
    input_series:
      - series: fairsettle_draw_overdue_seconds{instance="a", waiting_for="beacon"}
        values: 0+60x6 0x5
      - series: fairsettle_draw_overdue_seconds{instance="b", waiting_for="beacon"}
        values: 0+60x6 0x5
      - series: fairsettle_draw_overdue_seconds{instance="a", waiting_for="payouts"}
        values: 5x12
    alert_rule_test:
      - {alertname: FairsettleDrawOverdue, eval_time: 2m, exp_alerts: []}
      - alertname: FairsettleDrawOverdue
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, waiting_for: beacon}
            exp_annotations:
              summary: "A shared draw has waited over two minutes for its beacon."
              runbook: docs/alerts.md#fairsettledrawoverdue
      - {alertname: FairsettleDrawOverdue, eval_time: 9m, exp_alerts: []}

  - name: a schedule fails for a moment, and later until its worker is given a relay
    interval: 1m
    input_series:
      - series: fairsettle_schedules_failing{instance="a"}
        values: 1 0 0 1x4 0x3
      - series: fairsettle_schedules_failing{instance="b"}
        values: 0x11
    alert_rule_test:
      - {alertname: FairsettleScheduleFailing, eval_time: 2m, exp_alerts: []}
      - alertname: FairsettleScheduleFailing
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "A schedule has been unable to open its next draw for two minutes."
              runbook: docs/alerts.md#fairsettleschedulefailing
      - {alertname: FairsettleScheduleFailing, eval_time: 9m, exp_alerts: []}
