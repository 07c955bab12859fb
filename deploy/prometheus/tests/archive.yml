rule_files: [../rules/recording.yml, ../rules/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a stalled archive rings before retention reaches it, once a topic, until it has run
    interval: 1m
    input_series:
      - series: fairsettle_archive_in_use{instance="a"}
        values: 1x120
      - series: fairsettle_oldest_unarchived_age_seconds{instance="a"}
        values: 0+60x99 0+60x20
      - series: fairsettle_topic_retention_seconds{instance="a", topic="placed", role="bets"}
        values: 6000x120
      - series: fairsettle_topic_retention_seconds{instance="b", topic="placed", role="bets"}
        values: 6000x120
      - series: fairsettle_topic_retention_seconds{instance="a", topic="payouts", role="answers"}
        values: 6000x120
      - series: fairsettle_topic_retention_seconds{instance="a", topic="rejected", role="answers"}
        values: 60000x120
    alert_rule_test:
      - {alertname: FairsettleArchiveBehind, eval_time: 89m, exp_alerts: []}
      - alertname: FairsettleArchiveBehind
        eval_time: 92m
        exp_alerts:
          - exp_labels: {severity: warning, topic: placed}
            exp_annotations:
              summary: "Unarchived verdicts have used over 75% of the retention of placed."
              runbook: docs/alerts.md#fairsettlearchivebehind
          - exp_labels: {severity: warning, topic: payouts}
            exp_annotations:
              summary: "Unarchived verdicts have used over 75% of the retention of payouts."
              runbook: docs/alerts.md#fairsettlearchivebehind
      - {alertname: FairsettleArchiveBehind, eval_time: 101m, exp_alerts: []}

  - name: an old ledger with no archive rings only for an output topic that forgets
    interval: 1m
    input_series:
      - series: fairsettle_archive_in_use{instance="a"}
        values: 0x60
      - series: fairsettle_oldest_unarchived_age_seconds{instance="a"}
        values: 31536000x60
      - series: fairsettle_topic_retention_seconds{instance="a", topic="placed", role="bets"}
        values: 2592000x60
      - series: fairsettle_topic_retention_seconds{instance="a", topic="payouts", role="answers"}
        values: Inf+0x29 2592000x30
    alert_rule_test:
      - {alertname: FairsettleArchiveBehind, eval_time: 29m, exp_alerts: []}
      - alertname: FairsettleArchiveBehind
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning, topic: payouts}
            exp_annotations:
              summary: "Unarchived verdicts have used over 75% of the retention of payouts."
              runbook: docs/alerts.md#fairsettlearchivebehind

  - name: an archive that stays unreadable rings for that worker, and a short outage does not
    interval: 1m
    input_series:
      - series: fairsettle_archive_up{instance="a"}
        values: 1x9 0x9 1x20
      - series: fairsettle_archive_failed_reads_total{instance="a"}
        values: 0x9 6+6x9 60x20
      - series: fairsettle_archive_up{instance="b"}
        values: 1x9 0 1x29
      - series: fairsettle_archive_failed_reads_total{instance="b"}
        values: 0x9 3x30
    alert_rule_test:
      - {alertname: FairsettleArchiveUnavailable, eval_time: 14m, exp_alerts: []}
      - alertname: FairsettleArchiveUnavailable
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: "a cannot read the archive, and answers 503 for old bets."
              runbook: docs/alerts.md#fairsettlearchiveunavailable
      - {alertname: FairsettleArchiveUnavailable, eval_time: 24m, exp_alerts: []}

  - name: requests that keep failing on the archive ring although its probe passes
    interval: 1m
    input_series:
      - series: fairsettle_archive_up{instance="a"}
        values: 1x20
      - series: fairsettle_archive_failed_reads_total{instance="a"}
        values: 0x9 1+1x10
    alert_rule_test:
      - {alertname: FairsettleArchiveUnavailable, eval_time: 9m, exp_alerts: []}
      - alertname: FairsettleArchiveUnavailable
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: "a cannot read the archive, and answers 503 for old bets."
              runbook: docs/alerts.md#fairsettlearchiveunavailable
