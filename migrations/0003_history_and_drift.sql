-- +goose Up
-- The branch's commits along first parents. An index: all of it can be read from git again.
CREATE TABLE commits (
    repository_id bigint NOT NULL REFERENCES repositories,
    position      bigint NOT NULL, -- from 0 at the oldest commit
    hash          text NOT NULL,
    arrived       boolean NOT NULL, -- after Intact first saw the branch, and so for the audit log
    indexed       boolean NOT NULL DEFAULT false,
    time          timestamptz,
    author        text NOT NULL DEFAULT '',
    subject       text NOT NULL DEFAULT '',
    losses        integer NOT NULL DEFAULT 0,
    loss_kinds    text[] NOT NULL DEFAULT '{}',
    PRIMARY KEY (repository_id, position),
    UNIQUE (repository_id, hash)
);
CREATE INDEX commits_pending ON commits (repository_id, arrived, position) WHERE NOT indexed;
CREATE INDEX commits_damaging ON commits (repository_id, position) WHERE losses > 0;

CREATE TABLE image_changes (
    repository_id bigint NOT NULL,
    position      bigint NOT NULL,
    workload      text NOT NULL,
    file          text NOT NULL,
    container     text NOT NULL,
    old_image     text NOT NULL,
    new_image     text NOT NULL,
    FOREIGN KEY (repository_id, position) REFERENCES commits ON DELETE CASCADE
);
CREATE INDEX image_changes_workload ON image_changes (repository_id, workload, position);
CREATE INDEX image_changes_commit ON image_changes (repository_id, position);

CREATE UNIQUE INDEX audit_events_observed_once ON audit_events (repository_id, commit_hash) WHERE state = 'observed';

-- The commit whose damage a change repairs.
ALTER TABLE changes ADD COLUMN repairs text NOT NULL DEFAULT '';
CREATE INDEX changes_repairs ON changes (repairs) WHERE repairs <> '';

-- What is live, from a cluster or an uploaded export. It never holds a Secret's values.
CREATE TABLE live_states (
    repository_id bigint NOT NULL REFERENCES repositories,
    name          text NOT NULL,
    from_cluster  boolean NOT NULL,
    read_at       timestamptz NOT NULL DEFAULT now(),
    objects       bytea NOT NULL,
    checksum      text NOT NULL,
    warnings      text[] NOT NULL,
    PRIMARY KEY (repository_id, from_cluster, name)
);
