rule_files: [../rules/recording.yml, ../rules/alerts.yml]
evaluation_interval: 1m

tests:
  - name: one worker is enough, and none is not
    interval: 1m
    input_series:
      - series: up{job="fairsettle", instance="a"}
        values: 0x15
      - series: up{job="fairsettle", instance="b"}
        values: 1x9 0x5
    alert_rule_test:
      - {alertname: FairsettleNoWorker, eval_time: 9m, exp_alerts: []}
      - alertname: FairsettleNoWorker
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No worker answers Prometheus."
              runbook: docs/alerts.md#fairsettlenoworker

  - name: the job has no targets
    interval: 1m
    input_series:
      - series: up{job="other", instance="a"}
        values: 1x5
    alert_rule_test:
      - alertname: FairsettleNoWorker
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No worker answers Prometheus."
              runbook: docs/alerts.md#fairsettlenoworker

  - name: a hold rings under one name, and stops when mended
    interval: 1m
    input_series:
      - series: fairsettle_held{instance="a", partition="3", reason="offsets_ahead"}
        values: 1x10 stale
      - series: fairsettle_ready{instance="a"}
        values: 0x10 1x5
      - series: fairsettle_lag_offsets{instance="a", partition="3"}
        values: 50000x10 0x5
    alert_rule_test:
      - alertname: FairsettleHeld
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, partition: "3", reason: offsets_ahead}
            exp_annotations:
              summary: "Partition 3 waits for an operator: offsets_ahead."
              runbook: docs/alerts.md#fairsettleheld
      - {alertname: FairsettleNotReady, eval_time: 10m, exp_alerts: []}
      - {alertname: FairsettleLag, eval_time: 10m, exp_alerts: []}
      - {alertname: FairsettleHeld, eval_time: 12m, exp_alerts: []}

  - name: a hold on everything rings once for all replicas
    interval: 1m
    input_series:
      - series: fairsettle_held{instance="a", partition="all", reason="vault_behind"}
        values: 1x10
      - series: fairsettle_held{instance="b", partition="all", reason="vault_behind"}
        values: 1x10
      - series: fairsettle_lag_offsets{instance="a", partition="3"}
        values: 50000x10
    alert_rule_test:
      - alertname: FairsettleHeld
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, partition: all, reason: vault_behind}
            exp_annotations:
              summary: "Partition all waits for an operator: vault_behind."
              runbook: docs/alerts.md#fairsettleheld
      - {alertname: FairsettleLag, eval_time: 10m, exp_alerts: []}

  - name: a restart is quiet, and a worker that stays unready is not
    interval: 1m
    input_series:
      - series: fairsettle_ready{instance="a"}
        values: 0 0 1x10
      - series: fairsettle_ready{instance="b"}
        values: 0x12
    alert_rule_test:
      - {alertname: FairsettleNotReady, eval_time: 1m, exp_alerts: []}
      - alertname: FairsettleNotReady
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, instance: b}
            exp_annotations:
              summary: "The worker at b keeps retrying."
              runbook: docs/alerts.md#fairsettlenotready

  - name: the ledger is unreadable once no replica reads it
    interval: 1m
    input_series:
      - series: fairsettle_ledger_up{instance="a"}
        values: 0x15
      - series: fairsettle_ledger_up{instance="b"}
        values: 1x9 0x5
    alert_rule_test:
      - {alertname: FairsettleLedgerUnreadable, eval_time: 9m, exp_alerts: []}
      - alertname: FairsettleLedgerUnreadable
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No worker can read the ledger."
              runbook: docs/alerts.md#fairsettleledgerunreadable

  - name: lag that lasts rings, and a burst or a shared partition does not
    interval: 1m
    input_series:
      - series: fairsettle_lag_offsets{instance="a", partition="0"}
        values: 20000x10
      - series: fairsettle_lag_offsets{instance="a", partition="1"}
        values: 0x7 90000 90000 90000
      - series: fairsettle_lag_offsets{instance="a", partition="2"}
        values: 6000x10
      - series: fairsettle_lag_offsets{instance="b", partition="2"}
        values: 6000x10
    alert_rule_test:
      - {alertname: FairsettleLag, eval_time: 3m, exp_alerts: []}
      - alertname: FairsettleLag
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, partition: "0"}
            exp_annotations:
              summary: "Bets are piling up on partition 0."
              runbook: docs/alerts.md#fairsettlelag

  - name: a tenth is refused
    interval: 1m
    input_series:
      - series: fairsettle_rejections_total{instance="a", reason="unknown_seed"}
        values: 0+100x20
      - series: fairsettle_rejections_total{instance="b", reason="unknown_seed"}
        values: 0+100x20
      - series: fairsettle_settlements_total{instance="a", game="bingo75.v1", currency="EUR"}
        values: 0+900x20
      - series: fairsettle_settlements_total{instance="b", game="bingo75.v1", currency="EUR"}
        values: 0+900x20
    alert_rule_test:
      - alertname: FairsettleRejections
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "More than 5% of messages are being refused."
              runbook: docs/alerts.md#fairsettlerejections

  - name: everything is refused
    interval: 1m
    input_series:
      - series: fairsettle_rejections_total{instance="a", reason="unknown_seed"}
        values: 0+100x20
      - series: fairsettle_rejections_total{instance="b", reason="unknown_seed"}
        values: 0+100x20
    alert_rule_test:
      - alertname: FairsettleRejections
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "More than 5% of messages are being refused."
              runbook: docs/alerts.md#fairsettlerejections

  - name: a hundredth is refused
    interval: 1m
    input_series:
      - series: fairsettle_rejections_total{instance="a", reason="unknown_seed"}
        values: 0+10x20
      - series: fairsettle_rejections_total{instance="b", reason="unknown_seed"}
        values: 0+10x20
      - series: fairsettle_settlements_total{instance="a", game="bingo75.v1", currency="EUR"}
        values: 0+990x20
      - series: fairsettle_settlements_total{instance="b", game="bingo75.v1", currency="EUR"}
        values: 0+990x20
    alert_rule_test:
      - {alertname: FairsettleRejections, eval_time: 20m, exp_alerts: []}

  - name: a few are refused on a quiet night, however many replicas count them
    interval: 1m
    input_series:
      - series: fairsettle_rejections_total{instance="a", reason="unknown_seed"}
        values: 0+4x20
      - series: fairsettle_rejections_total{instance="b", reason="unknown_seed"}
        values: 0+4x20
      - series: fairsettle_settlements_total{instance="a", game="bingo75.v1", currency="EUR"}
        values: 0+4x20
      - series: fairsettle_settlements_total{instance="b", game="bingo75.v1", currency="EUR"}
        values: 0+4x20
    alert_rule_test:
      - {alertname: FairsettleRejections, eval_time: 20m, exp_alerts: []}

  - name: a short wallet transaction is no alert, and one left open is
    interval: 1m
    input_series:
      - series: fairsettle_blocked_seconds{instance="a", partition="2"}
        values: 0 3 0 30 90 150 0
    alert_rule_test:
      - {alertname: FairsettleBlocked, eval_time: 3m, exp_alerts: []}
      - alertname: FairsettleBlocked
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, partition: "2"}
            exp_annotations:
              summary: "A wallet's open transaction blocks partition 2."
              runbook: docs/alerts.md#fairsettleblocked
      - {alertname: FairsettleBlocked, eval_time: 6m, exp_alerts: []}
