-- +goose Up
-- An ID stays here after its token has gone, so that a form which is sent again cannot make that token again.
CREATE TABLE token_ids (id text PRIMARY KEY);
INSERT INTO token_ids SELECT token_id FROM credentials WHERE token_id IS NOT NULL;

CREATE INDEX changes_superseded_by ON changes (superseded_by) WHERE superseded_by IS NOT NULL;
