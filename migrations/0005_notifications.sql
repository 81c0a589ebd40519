-- +goose Up
-- How far each target has been told, and how it answers. Its URL and secret are never stored.
CREATE TABLE notice_targets (
    name         text PRIMARY KEY,
    added_at     timestamptz NOT NULL DEFAULT now(),
    last_event   bigint NOT NULL,
    last_success timestamptz,
    last_failure timestamptz,
    cause        text NOT NULL DEFAULT '',
    paused_until timestamptz -- from a Retry-After header
);

-- The open offers that have been read for a target. An offer has no audit event for the cursor to pass.
CREATE TABLE noticed_offers (
    target    text NOT NULL REFERENCES notice_targets,
    change_id text NOT NULL REFERENCES changes,
    PRIMARY KEY (target, change_id)
);

-- What a target hears of only once, as hashes.
CREATE TABLE noticed_subjects (
    target  text NOT NULL REFERENCES notice_targets,
    subject bytea NOT NULL,
    PRIMARY KEY (target, subject)
);
