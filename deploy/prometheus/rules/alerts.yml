# Every rule keeps the label `installation`, so that one installation cannot hide another's fault.
groups:
  - name: fairsettle-fairness
    rules:
      # No `for`: the monitor has already weighed the evidence. The last value is kept so that an
      # outage, in which the series is absent, does not look like an acknowledgement.
      - alert: FairsettleDrift
        expr: last_over_time(check_game:fairsettle_drift_alarm:max[1h]) == 1
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.check }} check fired for {{ $labels.game }}."
          runbook: docs/alerts.md#fairsettledrift

      - alert: FairsettleWalletDrift
        expr: last_over_time(wallet_check_game:fairsettle_wallet_drift_alarm:max[1h]) == 1
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.check }} check fired for the wallet {{ $labels.wallet }} in {{ $labels.game }}."
          runbook: docs/alerts.md#fairsettlewalletdrift

      - alert: FairsettleWalletAlarmsOmitted
        expr: max by (installation) (fairsettle_wallet_alarms_omitted) > 0
        labels: {severity: critical}
        annotations:
          summary: "Too many wallets have alarms: {{ $value }} more have no alert of their own."
          runbook: docs/alerts.md#fairsettlewalletalarmsomitted

      - alert: FairsettleMonitorStalled
        expr: |
          :fairsettle_monitor_age_seconds:min > 300
          or (
            max by (installation) (fairsettle_ledger_up) == 1
            unless on (installation) fairsettle_monitor_last_pass_timestamp_seconds
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The RTP monitor has stopped, so no drift would be noticed.
          runbook: docs/alerts.md#fairsettlemonitorstalled

      - alert: FairsettleMonitorBehind
        expr: max by (installation) (fairsettle_monitor_lag_offsets) > 100000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The RTP monitor is far behind the ledger, so drift would be noticed late.
          runbook: docs/alerts.md#fairsettlemonitorbehind

  - name: fairsettle-pipeline
    rules:
      # All of an installation's targets are down, or it reported in the last day and no longer
      # does, or there is no target at all.
      - alert: FairsettleNoWorker
        expr: |
          max by (installation) (up{job="fairsettle"}) == 0
          or (
            group by (installation) (last_over_time(fairsettle_ready[1d]))
            unless on (installation) fairsettle_ready
          )
          or on () absent(up{job="fairsettle"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker answers Prometheus.
          runbook: docs/alerts.md#fairsettlenoworker

      - alert: FairsettleHeld
        expr: max by (installation, partition, reason) (fairsettle_held) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Partition {{ $labels.partition }} waits for an operator: {{ $labels.reason }}."
          runbook: docs/alerts.md#fairsettleheld

      - alert: FairsettleNotReady
        expr: |
          min by (installation, instance) (fairsettle_ready) == 0
          unless on (installation, instance) fairsettle_held == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The worker at {{ $labels.instance }} keeps retrying."
          runbook: docs/alerts.md#fairsettlenotready

      - alert: FairsettleLedgerUnreadable
        expr: max by (installation) (fairsettle_ledger_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker can read the ledger.
          runbook: docs/alerts.md#fairsettleledgerunreadable

      # A hold explains its own lag, and has an alert of its own.
      - alert: FairsettleLag
        expr: |
          partition:fairsettle_lag_offsets:max > 10000
          unless on (installation, partition) fairsettle_held == 1
          unless on (installation) fairsettle_held{partition="all"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Bets are piling up on partition {{ $labels.partition }}."
          runbook: docs/alerts.md#fairsettlelag

      # On a quiet partition, too few bets would wait behind it to count as lag.
      - alert: FairsettleBlocked
        expr: max by (installation, partition) (fairsettle_blocked_seconds) > 60
        labels: {severity: critical}
        annotations:
          summary: "A wallet's open transaction blocks partition {{ $labels.partition }}."
          runbook: docs/alerts.md#fairsettleblocked

      # The floor keeps a few bad bets on a quiet night from ringing.
      - alert: FairsettleRejections
        expr: |
          :fairsettle_rejected_share:ratio_rate5m > 0.05
          and sum by (installation) (reason:fairsettle_rejections:max_rate5m) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 5% of messages are being refused.
          runbook: docs/alerts.md#fairsettlerejections

      # The bets topic counts only once there is an archive: by default it keeps 30 days, and the
      # ledger everything. `fairsettle doctor` warns at the same share.
      - alert: FairsettleArchiveBehind
        expr: |
          0.75 * min by (installation, topic) (
            fairsettle_topic_retention_seconds{role="answers"}
            or (
              fairsettle_topic_retention_seconds{role="bets"}
              and on (installation) fairsettle_archive_in_use == 1
            )
          )
          < on (installation) group_left ()
          max by (installation) (fairsettle_oldest_unarchived_age_seconds)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Unarchived verdicts have used over 75% of the retention of {{ $labels.topic }}."
          runbook: docs/alerts.md#fairsettlearchivebehind

      # The probe reads one file. The counter shows requests that fail on the others.
      - alert: FairsettleArchiveUnavailable
        expr: |
          max by (installation, instance) (
            fairsettle_archive_up == 0 or rate(fairsettle_archive_failed_reads_total[3m]) > 0
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot read the archive, and answers 503 for old bets."
          runbook: docs/alerts.md#fairsettlearchiveunavailable

      - alert: FairsettleCallsFailing
        expr: |
          max by (installation, instance) (
            fairsettle_http_answers_stalled == 1
            or rate(fairsettle_http_sends_total{result="unconfirmed"}[2m]) > 0
          )
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot send wallets' bets to Kafka, or read their answers."
          runbook: docs/alerts.md#fairsettlecallsfailing

      - alert: FairsettleDrawOverdue
        expr: max by (installation, waiting_for) (fairsettle_draw_overdue_seconds) > 120
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A shared draw has waited over two minutes for its {{ $labels.waiting_for }}."
          runbook: docs/alerts.md#fairsettledrawoverdue

      - alert: FairsettleScheduleFailing
        expr: max by (installation) (fairsettle_schedules_failing) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "A schedule has been unable to open its next draw for two minutes."
          runbook: docs/alerts.md#fairsettleschedulefailing

  - name: fairsettle-transparency
    rules:
      - alert: FairsettlePublicLogStopped
        expr: max by (installation, reason) (fairsettle_transparency_stopped) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The public log has stopped, and waits for an operator: {{ $labels.reason }}."
          runbook: docs/alerts.md#fairsettlepubliclogstopped

      # It gives way to a backlog of bets for a minute at a time. A stop explains its own delay.
      - alert: FairsettlePublicLogBehind
        expr: |
          max by (installation) (fairsettle_transparency_behind_seconds) > 300
          unless on (installation) fairsettle_transparency_stopped == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The public log is over five minutes behind, so new bets have no receipts.
          runbook: docs/alerts.md#fairsettlepubliclogbehind

      # Only the worker that appends has this series, and which one that is can change.
      - alert: FairsettleWitnessDown
        expr: max by (installation, witness) (fairsettle_transparency_witness_up) == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The witness {{ $labels.witness }} is not cosigning the public log."
          runbook: docs/alerts.md#fairsettlewitnessdown
