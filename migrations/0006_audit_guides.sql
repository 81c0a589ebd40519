-- +goose Up
-- Two guides into a long audit log, for filters that no index of its own serves. Both follow from the log alone.
CREATE TABLE audit_days (
    day      date PRIMARY KEY, -- in UTC
    first_id bigint NOT NULL,
    last_id  bigint NOT NULL
);
CREATE TABLE audit_workloads (
    id     text PRIMARY KEY,
    folded text GENERATED ALWAYS AS (lower(id)) STORED
);

INSERT INTO audit_days SELECT (time AT TIME ZONE 'UTC')::date, min(id), max(id) FROM audit_events GROUP BY 1;
INSERT INTO audit_workloads SELECT DISTINCT workload FROM audit_events, unnest(workloads) AS workload WHERE workload IS NOT NULL;

-- A trigger also sees what an older replica writes during an upgrade.
-- +goose StatementBegin
CREATE FUNCTION extend_audit_guides() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit_days AS known SELECT (time AT TIME ZONE 'UTC')::date, min(id), max(id) FROM added GROUP BY 1
        ON CONFLICT (day) DO UPDATE
        SET first_id = least(known.first_id, excluded.first_id), last_id = greatest(known.last_id, excluded.last_id);
    INSERT INTO audit_workloads SELECT DISTINCT workload FROM added, unnest(workloads) AS workload WHERE workload IS NOT NULL
        ON CONFLICT DO NOTHING;
    RETURN NULL;
END
$$;
-- +goose StatementEnd
CREATE TRIGGER audit_events_guides AFTER INSERT ON audit_events REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION extend_audit_guides();
