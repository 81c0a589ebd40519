-- +goose Up
-- A cache, so it needs no write-ahead log: Postgres empties it after a crash.
CREATE UNLOGGED TABLE renderings (
    name    text PRIMARY KEY,
    sealed  bytea NOT NULL,
    used_at timestamptz NOT NULL DEFAULT now()
);
ALTER TABLE renderings ALTER COLUMN sealed SET STORAGE EXTERNAL;
