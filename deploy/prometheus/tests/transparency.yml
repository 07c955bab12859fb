rule_files: [../rules/recording.yml, ../rules/alerts.yml]
evaluation_interval: 1m

tests:
  - name: the log stops, falls behind for that reason, and has its files put back
    interval: 1m
    input_series:
      - series: fairsettle_transparency_stopped{instance="a", reason="log_forked"}
        values: 0 0 1x9 0x3
      - series: fairsettle_transparency_stopped{instance="a", reason="log_lost"}
        values: 0x15
      - series: fairsettle_transparency_stopped{instance="b", reason="log_forked"}
        values: 0x15
      - series: fairsettle_transparency_behind_seconds{instance="b"}
        values: 1 1 60+60x9 1x3
    alert_rule_test:
      - {alertname: FairsettlePublicLogStopped, eval_time: 1m, exp_alerts: []}
      - alertname: FairsettlePublicLogStopped
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, reason: log_forked}
            exp_annotations:
              summary: "The public log has stopped, and waits for an operator: log_forked."
              runbook: docs/alerts.md#fairsettlepubliclogstopped
      - {alertname: FairsettlePublicLogBehind, eval_time: 11m, exp_alerts: []}
      - {alertname: FairsettlePublicLogStopped, eval_time: 13m, exp_alerts: []}

  - name: the log gives way to a backlog, and later cannot write its files for a while
    interval: 1m
    input_series:
      - series: fairsettle_transparency_behind_seconds{instance="a"}
        values: 65x9 60+60x7 1x2
      - series: fairsettle_transparency_behind_seconds{instance="b"}
        values: 65x9 60+60x7 1x2
      - series: fairsettle_transparency_stopped{instance="a", reason="log_lost"}
        values: 0x20
    alert_rule_test:
      - {alertname: FairsettlePublicLogBehind, eval_time: 9m, exp_alerts: []}
      - {alertname: FairsettlePublicLogBehind, eval_time: 14m, exp_alerts: []}
      - alertname: FairsettlePublicLogBehind
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The public log is over five minutes behind, so new bets have no receipts.
              runbook: docs/alerts.md#fairsettlepubliclogbehind
      - {alertname: FairsettlePublicLogBehind, eval_time: 19m, exp_alerts: []}

  - name: one of two witnesses restarts, and later stays down while another worker takes over
    interval: 1m
    input_series:
      - series: fairsettle_transparency_witness_up{instance="a", witness="w1.example"}
        values: 1 0 0 1 0 0 stale
      - series: fairsettle_transparency_witness_up{instance="b", witness="w1.example"}
        values: _x6 0 0 1 1
      - series: fairsettle_transparency_witness_up{instance="a", witness="w2.example"}
        values: 1x5 stale
      - series: fairsettle_transparency_witness_up{instance="b", witness="w2.example"}
        values: _x6 1x3
    alert_rule_test:
      - {alertname: FairsettleWitnessDown, eval_time: 2m, exp_alerts: []}
      - alertname: FairsettleWitnessDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, witness: w1.example}
            exp_annotations:
              summary: The witness w1.example is not cosigning the public log.
              runbook: docs/alerts.md#fairsettlewitnessdown
      - {alertname: FairsettleWitnessDown, eval_time: 9m, exp_alerts: []}
