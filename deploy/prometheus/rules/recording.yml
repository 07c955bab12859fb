# Every rule keeps the label `installation`, so that one installation cannot hide another's fault.
groups:
  # Every replica reports the same ledger, so these take the max. A sum would count each bet once
  # per worker.
  - name: fairsettle-ledger
    rules:
      - record: game_currency:fairsettle_settlements:max_rate5m
        expr: max by (installation, game, currency) (rate(fairsettle_settlements_total[5m]))
      - record: reason:fairsettle_rejections:max_rate5m
        expr: max by (installation, reason) (rate(fairsettle_rejections_total[5m]))
      # The zero is for a ledger that has refused everything, and so has no settlement series.
      - record: :fairsettle_rejected_share:ratio_rate5m
        expr: |
          sum by (installation) (reason:fairsettle_rejections:max_rate5m) / (
            sum by (installation) (reason:fairsettle_rejections:max_rate5m)
            + (
              sum by (installation) (game_currency:fairsettle_settlements:max_rate5m)
              or 0 * sum by (installation) (reason:fairsettle_rejections:max_rate5m)
            )
            > 0
          )
      - record: check_game:fairsettle_drift_alarm:max
        expr: max by (installation, check, game) (fairsettle_drift_alarm)
      # A wallet's series ends with its alarm, and also in an outage. So a 0 is recorded for one that
      # has ended while the workers still report on wallets' alarms.
      - record: wallet_check_game:fairsettle_wallet_drift_alarm:max
        expr: |
          max by (installation, wallet, check, game) (fairsettle_wallet_drift_alarm)
          or on (installation, wallet, check, game) (
            0 * (last_over_time(wallet_check_game:fairsettle_wallet_drift_alarm:max[1h]) == 1)
            and on (installation) fairsettle_wallet_alarms_omitted
          )
      - record: :fairsettle_monitor_age_seconds:min
        expr: time() - max by (installation) (fairsettle_monitor_last_pass_timestamp_seconds)

  - name: fairsettle-workers
    rules:
      # During a rebalance two workers may report one partition.
      - record: partition:fairsettle_lag_offsets:max
        expr: max by (installation, partition) (fairsettle_lag_offsets)
      # Each worker times only its own bets, so these do add up.
      - record: le:fairsettle_bet_to_payout_seconds_bucket:sum_rate5m
        expr: sum by (installation, le) (rate(fairsettle_bet_to_payout_seconds_bucket[5m]))
      # The dashboards' menu. Grafana cannot offer an empty value, so the installation without a
      # name gets a pattern that matches one.
      - record: choice:fairsettle_installations:group
        expr: |
          label_replace(
            label_replace(group by (installation) (fairsettle_ready), "choice", "$1", "installation", "(.+)"),
            "choice", "(unnamed)?", "installation", ""
          )
