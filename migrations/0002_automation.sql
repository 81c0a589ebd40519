-- +goose Up
-- What registries said. A cache, apart from first_seen, which cannot be asked for again.
CREATE TABLE image_repositories (
    name       text PRIMARY KEY,
    queued_at  timestamptz,
    scanned_at timestamptz, -- the end of the last scan, whatever came of it
    listed_at  timestamptz, -- the last time that the registry gave the tags
    error      text NOT NULL DEFAULT '',
    revision   bigint NOT NULL DEFAULT 0 -- rises with every change that a reader could see
);

CREATE TABLE image_tags (
    repository text NOT NULL REFERENCES image_repositories,
    name       text NOT NULL,
    digest     text NOT NULL, -- empty until something needs it
    first_seen timestamptz NOT NULL,
    PRIMARY KEY (repository, name)
);

CREATE TABLE image_builds (
    digest text PRIMARY KEY,
    built  timestamptz NOT NULL -- the year 1 for an image that states no time
);

-- An offer is a proposal that waits in the inbox.
ALTER TABLE changes ADD COLUMN offer boolean NOT NULL DEFAULT false;

CREATE TABLE rejections (
    repository_id bigint NOT NULL REFERENCES repositories,
    change_id     text NOT NULL REFERENCES changes,
    workload      text NOT NULL,
    file          text NOT NULL,
    container     text NOT NULL,
    image         text NOT NULL
);
CREATE INDEX rejections_repository ON rejections (repository_id);
