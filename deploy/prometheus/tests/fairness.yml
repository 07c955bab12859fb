rule_files: [../rules/recording.yml, ../rules/alerts.yml]
evaluation_interval: 1m

tests:
  - name: two replicas ring once, at once, until the acknowledgement
    interval: 1m
    input_series:
      - series: fairsettle_drift_alarm{instance="a", check="player", game="bingo75.v1"}
        values: 0 0 1 1 1 1 0 0 0
      - series: fairsettle_drift_alarm{instance="b", check="player", game="bingo75.v1"}
        values: 0 0 1 1 1 1 0 0 0
    alert_rule_test:
      - {alertname: FairsettleDrift, eval_time: 1m, exp_alerts: []}
      - alertname: FairsettleDrift
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, check: player, game: bingo75.v1}
            exp_annotations:
              summary: "The player check fired for bingo75.v1."
              runbook: docs/alerts.md#fairsettledrift
      - {alertname: FairsettleDrift, eval_time: 8m, exp_alerts: []}

  - name: an outage acknowledges nothing
    interval: 1m
    input_series:
      - series: fairsettle_drift_alarm{instance="a", check="player", game="bingo75.v1"}
        values: 1 1 stale
      - series: fairsettle_drift_alarm{instance="b", check="player", game="bingo75.v1"}
        values: 1 1 stale
    alert_rule_test:
      - alertname: FairsettleDrift
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, check: player, game: bingo75.v1}
            exp_annotations:
              summary: "The player check fired for bingo75.v1."
              runbook: docs/alerts.md#fairsettledrift

  - name: the monitor stops
    interval: 1m
    input_series:
      - series: fairsettle_monitor_last_pass_timestamp_seconds{instance="a"}
        values: 0+60x5 300x20
      - series: fairsettle_monitor_last_pass_timestamp_seconds{instance="b"}
        values: 0+60x5 300x20
    alert_rule_test:
      - {alertname: FairsettleMonitorStalled, eval_time: 9m, exp_alerts: []}
      - alertname: FairsettleMonitorStalled
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "The RTP monitor has stopped, so no drift would be noticed."
              runbook: docs/alerts.md#fairsettlemonitorstalled

  - name: the monitor never ran
    interval: 1m
    input_series:
      - series: fairsettle_ledger_up{instance="a"}
        values: 1x10
      - series: fairsettle_ledger_up{instance="b"}
        values: 1x10
    alert_rule_test:
      - alertname: FairsettleMonitorStalled
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "The RTP monitor has stopped, so no drift would be noticed."
              runbook: docs/alerts.md#fairsettlemonitorstalled

  - name: one current replica is enough
    interval: 1m
    input_series:
      - series: fairsettle_monitor_last_pass_timestamp_seconds{instance="a"}
        values: 0+60x20
      - series: fairsettle_monitor_last_pass_timestamp_seconds{instance="b"}
        values: 0x20
      - series: fairsettle_ledger_up{instance="a"}
        values: 1x20
      - series: fairsettle_ledger_up{instance="b"}
        values: 1x20
    alert_rule_test:
      - {alertname: FairsettleMonitorStalled, eval_time: 20m, exp_alerts: []}

  - name: an unreadable ledger is not blamed on the monitor
    interval: 1m
    input_series:
      - series: fairsettle_ledger_up{instance="a"}
        values: 0x10
      - series: fairsettle_ledger_up{instance="b"}
        values: 0x10
    alert_rule_test:
      - {alertname: FairsettleMonitorStalled, eval_time: 10m, exp_alerts: []}

  - name: the monitor's lag is not added across replicas
    interval: 1m
    input_series:
      - series: fairsettle_monitor_lag_offsets{instance="a"}
        values: 60000x20 200000x20
      - series: fairsettle_monitor_lag_offsets{instance="b"}
        values: 60000x20 200000x20
    alert_rule_test:
      - {alertname: FairsettleMonitorBehind, eval_time: 20m, exp_alerts: []}
      - alertname: FairsettleMonitorBehind
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "The RTP monitor is far behind the ledger, so drift would be noticed late."
              runbook: docs/alerts.md#fairsettlemonitorbehind
