-- +goose Up
CREATE TABLE repositories (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name     text NOT NULL,
    location text NOT NULL, -- never holds credentials
    branch   text NOT NULL,
    UNIQUE (location, branch)
);

CREATE TABLE changes (
    id             text PRIMARY KEY,
    repository_id  bigint NOT NULL REFERENCES repositories,
    state          text NOT NULL,
    action         text NOT NULL,
    summary        text NOT NULL,
    message        text NOT NULL,
    reason         text NOT NULL,
    proposed_by    text NOT NULL,
    workloads      text[] NOT NULL,
    files          text[] NOT NULL,
    losses         integer NOT NULL,
    request        json,
    preview        json NOT NULL,
    patch          bytea NOT NULL,
    base_commit    text NOT NULL,
    note           text NOT NULL DEFAULT '',
    superseded_by  text REFERENCES changes,
    -- All that another replica needs to build the identical commit.
    commit_hash    text NOT NULL DEFAULT '',
    parent_hash    text NOT NULL DEFAULT '',
    author_name    text NOT NULL DEFAULT '',
    author_email   text NOT NULL DEFAULT '',
    commit_message text NOT NULL DEFAULT '',
    commit_time    timestamptz,
    created_at     timestamptz NOT NULL DEFAULT now(),
    settled_at     timestamptz,
    CONSTRAINT known_state
        CHECK (state IN ('proposed', 'pushing', 'committed', 'failed', 'discarded', 'superseded')),
    CONSTRAINT final_states_have_a_time
        CHECK ((state IN ('proposed', 'pushing')) = (settled_at IS NULL)),
    CONSTRAINT pushed_changes_name_their_commit
        CHECK (state NOT IN ('pushing', 'committed')
            OR (commit_hash <> '' AND parent_hash <> '' AND commit_time IS NOT NULL))
);
CREATE INDEX changes_open ON changes (repository_id, state, created_at) WHERE settled_at IS NULL;
CREATE INDEX changes_retryable ON changes (settled_at) WHERE settled_at IS NOT NULL AND request IS NOT NULL;
CREATE INDEX changes_in_doubt ON changes (settled_at) WHERE state = 'failed' AND commit_hash <> '';

-- Whole files, which may hold Secrets. Deleted when their change settles.
CREATE TABLE change_files (
    change_id text NOT NULL REFERENCES changes,
    path      text NOT NULL,
    base_blob text NOT NULL,
    before    bytea, -- null: the file is created
    after     bytea  -- null: the file is deleted
);
-- No key on the path, which may be longer than an index entry can be.
CREATE INDEX change_files_change ON change_files (change_id);

CREATE TABLE audit_events (
    id            bigint PRIMARY KEY,
    time          timestamptz NOT NULL,
    repository_id bigint REFERENCES repositories,
    actor         text NOT NULL,
    action        text NOT NULL,
    state         text NOT NULL,
    change_id     text NOT NULL,
    commit_hash   text NOT NULL,
    summary       text NOT NULL,
    message       text NOT NULL,
    reason        text NOT NULL,
    detail        text NOT NULL,
    workloads     text[] NOT NULL,
    files         text[] NOT NULL,
    losses        integer NOT NULL,
    loss_accepted boolean NOT NULL,
    preview       json, -- json, not jsonb: the hash covers its exact text
    patch         bytea,
    previous_hash text NOT NULL UNIQUE,
    hash          text NOT NULL
);
CREATE INDEX audit_events_change ON audit_events (change_id, id);
CREATE INDEX audit_events_actor ON audit_events (actor, id);
CREATE INDEX audit_events_action ON audit_events (action, id);
CREATE INDEX audit_events_state ON audit_events (state, id);
CREATE INDEX audit_events_time ON audit_events (time);
CREATE INDEX audit_events_workloads ON audit_events USING gin (workloads);
CREATE UNIQUE INDEX audit_events_one_commit_per_change ON audit_events (change_id) WHERE state = 'committed';

-- +goose StatementBegin
CREATE FUNCTION refuse_audit_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'audit events are append-only';
END
$$;
-- +goose StatementEnd
CREATE TRIGGER audit_events_append_only
    BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_rewrite();
-- An ordinary trigger sleeps under session_replication_role = replica, which clean-up scripts set.
ALTER TABLE audit_events ENABLE ALWAYS TRIGGER audit_events_append_only;

-- Sign-in links and sessions. Only a hash of each secret is kept.
CREATE TABLE credentials (
    secret_hash bytea PRIMARY KEY,
    kind        text NOT NULL CHECK (kind IN ('link', 'session')),
    user_name   text NOT NULL,
    expires_at  timestamptz NOT NULL
);
