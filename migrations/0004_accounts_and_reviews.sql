-- +goose Up
-- A visit is no credential: it only keeps a proxy's user from being a new sign-in at every request.
ALTER TABLE credentials
    DROP CONSTRAINT credentials_kind_check,
    ADD CONSTRAINT known_kind CHECK (kind IN ('link', 'session', 'token', 'visit')),
    ADD COLUMN user_id      text NOT NULL DEFAULT 'admin',
    ADD COLUMN user_email   text NOT NULL DEFAULT 'admin@intact.invalid',
    ADD COLUMN user_groups  text[] NOT NULL DEFAULT '{}',
    ADD COLUMN created_at   timestamptz NOT NULL DEFAULT now(),
    ADD COLUMN token_id     text UNIQUE,
    ADD COLUMN token_name   text NOT NULL DEFAULT '',
    ADD COLUMN token_scope  json,
    ADD COLUMN last_used_at timestamptz,
    ADD CONSTRAINT tokens_have_a_scope CHECK ((kind = 'token') = (token_id IS NOT NULL AND token_scope IS NOT NULL));
CREATE INDEX credentials_user ON credentials (user_id);
CREATE INDEX credentials_expiry ON credentials (expires_at);

ALTER TABLE changes
    DROP CONSTRAINT known_state,
    ADD CONSTRAINT known_state
        CHECK (state IN ('proposed', 'pushing', 'in-review', 'committed', 'failed', 'discarded', 'superseded')),
    DROP CONSTRAINT final_states_have_a_time,
    ADD CONSTRAINT final_states_have_a_time CHECK ((state IN ('proposed', 'pushing', 'in-review')) = (settled_at IS NULL)),
    ADD COLUMN authors      text[] NOT NULL DEFAULT '{}', -- the IDs of those who may not be the second person
    ADD COLUMN awaiting     boolean NOT NULL DEFAULT false,
    ADD COLUMN locks        json, -- the workloads that it locks, which automation leaves alone while it is pending
    ADD COLUMN topic        text NOT NULL DEFAULT '', -- changes with one topic share a pull request
    ADD COLUMN confirmed_by json, -- the person with their rights, which each try judges again
    ADD COLUMN signature    text NOT NULL DEFAULT '',
    ADD COLUMN pull_branch  text NOT NULL DEFAULT '',
    ADD COLUMN pull_replaces text NOT NULL DEFAULT '', -- the commit that the branch must be at, if it exists
    ADD COLUMN pull_number  bigint NOT NULL DEFAULT 0,
    ADD COLUMN pull_url     text NOT NULL DEFAULT '',
    ADD COLUMN pull_merge   text NOT NULL DEFAULT '', -- the commit that merged it with nothing else
    ADD CONSTRAINT reviews_name_their_pull_request CHECK (state <> 'in-review' OR (pull_number > 0 AND commit_hash <> ''));
CREATE INDEX changes_merges ON changes (pull_merge) WHERE pull_merge <> '';

-- A new preview is a new change, so an approval never outlives the bytes that it was given for.
CREATE TABLE approvals (
    change_id   text NOT NULL REFERENCES changes,
    user_id     text NOT NULL,
    user_name   text NOT NULL,
    user_groups text[] NOT NULL,
    time        timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (change_id, user_id)
);
