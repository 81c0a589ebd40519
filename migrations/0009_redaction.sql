-- +goose Up
-- The event that records this one's redaction, and has the hash of what is left of it.
ALTER TABLE audit_events ADD COLUMN redacted_by bigint;

-- +goose StatementBegin
CREATE FUNCTION allow_only_redaction() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    kept audit_events := OLD;
BEGIN
    kept.summary := 'Redacted';
    kept.message := '';
    kept.reason := '';
    kept.detail := '';
    kept.preview := NULL;
    kept.patch := NULL;
    kept.redacted_by := NEW.redacted_by;
    IF TG_OP = 'UPDATE' AND NEW::text = kept::text AND OLD.redacted_by IS NULL AND EXISTS (
        SELECT FROM audit_events WHERE id = NEW.redacted_by AND action = 'redact' AND strpos(detail, 'Event ' || OLD.id || ' ') > 0
    ) THEN
        RETURN NEW;
    END IF;
    RAISE EXCEPTION 'audit events are append-only';
END
$$;
-- +goose StatementEnd
DROP TRIGGER audit_events_append_only ON audit_events;
CREATE TRIGGER audit_events_append_only BEFORE UPDATE OR DELETE ON audit_events
    FOR EACH ROW EXECUTE FUNCTION allow_only_redaction();
CREATE TRIGGER audit_events_not_truncated BEFORE TRUNCATE ON audit_events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_rewrite();
ALTER TABLE audit_events ENABLE ALWAYS TRIGGER audit_events_append_only, ENABLE ALWAYS TRIGGER audit_events_not_truncated;
