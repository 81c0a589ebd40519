-- +goose Up
-- The files in which a commit lost something, or would have if it were no repair.
CREATE TABLE damaged_files (
    repository_id bigint NOT NULL,
    position      bigint NOT NULL,
    path          text NOT NULL,
    objects       text NOT NULL, -- a digest of its objects' names, which outlasts a rename; empty if it has none
    damaged       boolean NOT NULL,
    FOREIGN KEY (repository_id, position) REFERENCES commits ON DELETE CASCADE
);
CREATE INDEX damaged_files_commit ON damaged_files (repository_id, position);
CREATE INDEX damaged_files_path ON damaged_files (repository_id, path, position);
CREATE INDEX damaged_files_objects ON damaged_files (repository_id, objects, position);

-- A stale commit is indexed again, because it may repair damage that was found after it.
ALTER TABLE commits ADD COLUMN stale boolean NOT NULL DEFAULT false;
CREATE INDEX commits_stale ON commits (repository_id, position) WHERE stale;

CREATE INDEX changes_commits ON changes (commit_hash) WHERE state = 'committed';

-- The rules have changed, so every commit is judged again. Arrivals have their events already.
UPDATE commits SET indexed = false, arrived = false, losses = 0, loss_kinds = '{}' WHERE indexed;
