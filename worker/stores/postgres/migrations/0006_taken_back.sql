-- oldest release: 9ac318a (schema 4)
-- What replays have subtracted from each total. A total plus this never falls, as a Prometheus
-- counter must not.
ALTER TABLE rtp_totals
    ADD COLUMN rounds_taken_back       bigint  NOT NULL DEFAULT 0,
    ADD COLUMN stake_taken_back_minor  numeric NOT NULL DEFAULT 0,
    ADD COLUMN payout_taken_back_minor numeric NOT NULL DEFAULT 0;

ALTER TABLE rejection_totals ADD COLUMN rejections_taken_back bigint NOT NULL DEFAULT 0;
