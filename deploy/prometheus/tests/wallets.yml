rule_files: [../rules/recording.yml, ../rules/alerts.yml]
evaluation_interval: 1m

tests:
  - name: each wallet has its own alert, once for two replicas, until its own acknowledgement
    interval: 1m
    input_series:
      - series: fairsettle_wallet_drift_alarm{instance="a", wallet="red", check="rederivation", game="bingo75.v1"}
        values: _ _ 1 1 1 1 stale
      - series: fairsettle_wallet_drift_alarm{instance="b", wallet="red", check="rederivation", game="bingo75.v1"}
        values: _ _ 1 1 1 1 stale
      - series: fairsettle_wallet_drift_alarm{instance="a", wallet="blue", check="rederivation", game="bingo75.v1"}
        values: _ _ _ _ 1 1 1 1 stale
      - series: fairsettle_wallet_alarms_omitted{instance="a"}
        values: 0x10
      - series: fairsettle_wallet_alarms_omitted{instance="b"}
        values: 0x10
    alert_rule_test:
      - {alertname: FairsettleWalletDrift, eval_time: 1m, exp_alerts: []}
      - alertname: FairsettleWalletDrift
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, wallet: red, check: rederivation, game: bingo75.v1}
            exp_annotations:
              summary: "The rederivation check fired for the wallet red in bingo75.v1."
              runbook: docs/alerts.md#fairsettlewalletdrift
      - alertname: FairsettleWalletDrift
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, wallet: red, check: rederivation, game: bingo75.v1}
            exp_annotations:
              summary: "The rederivation check fired for the wallet red in bingo75.v1."
              runbook: docs/alerts.md#fairsettlewalletdrift
          - exp_labels: {severity: critical, wallet: blue, check: rederivation, game: bingo75.v1}
            exp_annotations:
              summary: "The rederivation check fired for the wallet blue in bingo75.v1."
              runbook: docs/alerts.md#fairsettlewalletdrift
      - alertname: FairsettleWalletDrift
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, wallet: blue, check: rederivation, game: bingo75.v1}
            exp_annotations:
              summary: "The rederivation check fired for the wallet blue in bingo75.v1."
              runbook: docs/alerts.md#fairsettlewalletdrift
      - {alertname: FairsettleWalletDrift, eval_time: 9m, exp_alerts: []}
      - {alertname: FairsettleWalletAlarmsOmitted, eval_time: 5m, exp_alerts: []}

  - name: an outage ends no wallet's alert, and brings back none that had ended
    interval: 1m
    input_series:
      - series: fairsettle_wallet_drift_alarm{instance="a", wallet="red", check="return", game="bingo75.v1"}
        values: 1 1 1 1 1 stale
      - series: fairsettle_wallet_drift_alarm{instance="a", wallet="blue", check="return", game="bingo75.v1"}
        values: 1 1 stale
      - series: fairsettle_wallet_alarms_omitted{instance="a"}
        values: 0 0 0 0 0 stale
    alert_rule_test:
      - alertname: FairsettleWalletDrift
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, wallet: red, check: return, game: bingo75.v1}
            exp_annotations:
              summary: "The return check fired for the wallet red in bingo75.v1."
              runbook: docs/alerts.md#fairsettlewalletdrift

  - name: an alarm that was acknowledged unseen ends when the outage does
    interval: 1m
    input_series:
      - series: fairsettle_wallet_drift_alarm{instance="a", wallet="red", check="return", game="bingo75.v1"}
        values: 1 1 stale
      - series: fairsettle_wallet_alarms_omitted{instance="a"}
        values: 0 0 stale _x10 0x5
    alert_rule_test:
      - {alertname: FairsettleWalletDrift, eval_time: 15m, exp_alerts: []}

  - name: alarms past the cap are counted once for two replicas
    interval: 1m
    input_series:
      - series: fairsettle_wallet_alarms_omitted{instance="a"}
        values: 0 0 7 7 0 0
      - series: fairsettle_wallet_alarms_omitted{instance="b"}
        values: 0 0 7 7 0 0
    alert_rule_test:
      - alertname: FairsettleWalletAlarmsOmitted
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "Too many wallets have alarms: 7 more have no alert of their own."
              runbook: docs/alerts.md#fairsettlewalletalarmsomitted
      - {alertname: FairsettleWalletAlarmsOmitted, eval_time: 5m, exp_alerts: []}

  - name: bets that keep failing over HTTP ring for that process, and a few do not
    interval: 1m
    input_series:
      - series: fairsettle_http_sends_total{instance="a", result="unconfirmed"}
        values: 0x9 5+5x10
      - series: fairsettle_http_answers_stalled{instance="b"}
        values: 0x9 1x10
      - series: fairsettle_http_sends_total{instance="c", result="unconfirmed"}
        values: 0x9 3x10
      - series: fairsettle_http_sends_total{instance="c", result="confirmed"}
        values: 0+9x20
      - series: fairsettle_http_answers_stalled{instance="c"}
        values: 0x9 1 0x9
    alert_rule_test:
      - {alertname: FairsettleCallsFailing, eval_time: 12m, exp_alerts: []}
      - alertname: FairsettleCallsFailing
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: "a cannot send wallets' bets to Kafka, or read their answers."
              runbook: docs/alerts.md#fairsettlecallsfailing
          - exp_labels: {severity: critical, instance: b}
            exp_annotations:
              summary: "b cannot send wallets' bets to Kafka, or read their answers."
              runbook: docs/alerts.md#fairsettlecallsfailing
