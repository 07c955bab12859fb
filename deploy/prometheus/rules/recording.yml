groups:
  # Every replica reports the same ledger, so these take the max. A sum would count each bet once
  # per worker.
  - name: fairsettle-ledger
    rules:
      - record: game_currency:fairsettle_settlements:max_rate5m
        expr: max by (game, currency) (rate(fairsettle_settlements_total[5m]))
      - record: reason:fairsettle_rejections:max_rate5m
        expr: max by (reason) (rate(fairsettle_rejections_total[5m]))
      # The zero is for a ledger that has refused everything, and so has no settlement series.
      - record: :fairsettle_rejected_share:ratio_rate5m
        expr: |
          sum(reason:fairsettle_rejections:max_rate5m) / (
            sum(reason:fairsettle_rejections:max_rate5m)
            + (sum(game_currency:fairsettle_settlements:max_rate5m) or vector(0))
            > 0
          )
      - record: check_game:fairsettle_drift_alarm:max
        expr: max by (check, game) (fairsettle_drift_alarm)
      - record: :fairsettle_monitor_age_seconds:min
        expr: time() - max(fairsettle_monitor_last_pass_timestamp_seconds)

  - name: fairsettle-workers
    rules:
      # During a rebalance two workers may report one partition.
      - record: partition:fairsettle_lag_offsets:max
        expr: max by (partition) (fairsettle_lag_offsets)
      # Each worker times only its own bets, so these do add up.
      - record: le:fairsettle_bet_to_payout_seconds_bucket:sum_rate5m
        expr: sum by (le) (rate(fairsettle_bet_to_payout_seconds_bucket[5m]))
