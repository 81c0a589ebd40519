--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: river_job_state; Type: TYPE; Schema: public; Owner: -
--

CREATE TYPE public.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);


--
-- Name: refuse_audit_rewrite(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.refuse_audit_rewrite() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION 'audit events are append-only';
END
$$;


--
-- Name: river_job_state_in_bitmask(bit, public.river_job_state); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.river_job_state_in_bitmask(bitmask bit, state public.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: approvals; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.approvals (
    change_id text NOT NULL,
    user_id text NOT NULL,
    user_name text NOT NULL,
    user_groups text[] NOT NULL,
    "time" timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: audit_events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.audit_events (
    id bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    repository_id bigint,
    actor text NOT NULL,
    action text NOT NULL,
    state text NOT NULL,
    change_id text NOT NULL,
    commit_hash text NOT NULL,
    summary text NOT NULL,
    message text NOT NULL,
    reason text NOT NULL,
    detail text NOT NULL,
    workloads text[] NOT NULL,
    files text[] NOT NULL,
    losses integer NOT NULL,
    loss_accepted boolean NOT NULL,
    preview json,
    patch bytea,
    previous_hash text NOT NULL,
    hash text NOT NULL
);


--
-- Name: change_files; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.change_files (
    change_id text NOT NULL,
    path text NOT NULL,
    base_blob text NOT NULL,
    before bytea,
    after bytea
);


--
-- Name: changes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.changes (
    id text NOT NULL,
    repository_id bigint NOT NULL,
    state text NOT NULL,
    action text NOT NULL,
    summary text NOT NULL,
    message text NOT NULL,
    reason text NOT NULL,
    proposed_by text NOT NULL,
    workloads text[] NOT NULL,
    files text[] NOT NULL,
    losses integer NOT NULL,
    request json,
    preview json NOT NULL,
    patch bytea NOT NULL,
    base_commit text NOT NULL,
    note text DEFAULT ''::text NOT NULL,
    superseded_by text,
    commit_hash text DEFAULT ''::text NOT NULL,
    parent_hash text DEFAULT ''::text NOT NULL,
    author_name text DEFAULT ''::text NOT NULL,
    author_email text DEFAULT ''::text NOT NULL,
    commit_message text DEFAULT ''::text NOT NULL,
    commit_time timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    settled_at timestamp with time zone,
    offer boolean DEFAULT false NOT NULL,
    repairs text DEFAULT ''::text NOT NULL,
    authors text[] DEFAULT '{}'::text[] NOT NULL,
    awaiting boolean DEFAULT false NOT NULL,
    locks json,
    topic text DEFAULT ''::text NOT NULL,
    confirmed_by json,
    signature text DEFAULT ''::text NOT NULL,
    pull_branch text DEFAULT ''::text NOT NULL,
    pull_replaces text DEFAULT ''::text NOT NULL,
    pull_number bigint DEFAULT 0 NOT NULL,
    pull_url text DEFAULT ''::text NOT NULL,
    pull_merge text DEFAULT ''::text NOT NULL,
    CONSTRAINT final_states_have_a_time CHECK (((state = ANY (ARRAY['proposed'::text, 'pushing'::text, 'in-review'::text])) = (settled_at IS NULL))),
    CONSTRAINT known_state CHECK ((state = ANY (ARRAY['proposed'::text, 'pushing'::text, 'in-review'::text, 'committed'::text, 'failed'::text, 'discarded'::text, 'superseded'::text]))),
    CONSTRAINT pushed_changes_name_their_commit CHECK (((state <> ALL (ARRAY['pushing'::text, 'committed'::text])) OR ((commit_hash <> ''::text) AND (parent_hash <> ''::text) AND (commit_time IS NOT NULL)))),
    CONSTRAINT reviews_name_their_pull_request CHECK (((state <> 'in-review'::text) OR ((pull_number > 0) AND (commit_hash <> ''::text))))
);


--
-- Name: commits; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.commits (
    repository_id bigint NOT NULL,
    "position" bigint NOT NULL,
    hash text NOT NULL,
    arrived boolean NOT NULL,
    indexed boolean DEFAULT false NOT NULL,
    "time" timestamp with time zone,
    author text DEFAULT ''::text NOT NULL,
    subject text DEFAULT ''::text NOT NULL,
    losses integer DEFAULT 0 NOT NULL,
    loss_kinds text[] DEFAULT '{}'::text[] NOT NULL
);


--
-- Name: credentials; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.credentials (
    secret_hash bytea NOT NULL,
    kind text NOT NULL,
    user_name text NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    user_id text DEFAULT 'admin'::text NOT NULL,
    user_email text DEFAULT 'admin@intact.invalid'::text NOT NULL,
    user_groups text[] DEFAULT '{}'::text[] NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    token_id text,
    token_name text DEFAULT ''::text NOT NULL,
    token_scope json,
    last_used_at timestamp with time zone,
    CONSTRAINT known_kind CHECK ((kind = ANY (ARRAY['link'::text, 'session'::text, 'token'::text, 'visit'::text]))),
    CONSTRAINT tokens_have_a_scope CHECK (((kind = 'token'::text) = ((token_id IS NOT NULL) AND (token_scope IS NOT NULL))))
);


--
-- Name: goose_db_version; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.goose_db_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);


--
-- Name: goose_db_version_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.goose_db_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.goose_db_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: image_builds; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.image_builds (
    digest text NOT NULL,
    built timestamp with time zone NOT NULL
);


--
-- Name: image_changes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.image_changes (
    repository_id bigint NOT NULL,
    "position" bigint NOT NULL,
    workload text NOT NULL,
    file text NOT NULL,
    container text NOT NULL,
    old_image text NOT NULL,
    new_image text NOT NULL
);


--
-- Name: image_repositories; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.image_repositories (
    name text NOT NULL,
    queued_at timestamp with time zone,
    scanned_at timestamp with time zone,
    listed_at timestamp with time zone,
    error text DEFAULT ''::text NOT NULL,
    revision bigint DEFAULT 0 NOT NULL
);


--
-- Name: image_tags; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.image_tags (
    repository text NOT NULL,
    name text NOT NULL,
    digest text NOT NULL,
    first_seen timestamp with time zone NOT NULL
);


--
-- Name: live_states; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.live_states (
    repository_id bigint NOT NULL,
    name text NOT NULL,
    from_cluster boolean NOT NULL,
    read_at timestamp with time zone DEFAULT now() NOT NULL,
    objects bytea NOT NULL,
    checksum text NOT NULL,
    warnings text[] NOT NULL
);


--
-- Name: notice_targets; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.notice_targets (
    name text NOT NULL,
    added_at timestamp with time zone DEFAULT now() NOT NULL,
    last_event bigint NOT NULL,
    last_success timestamp with time zone,
    last_failure timestamp with time zone,
    cause text DEFAULT ''::text NOT NULL,
    paused_until timestamp with time zone
);


--
-- Name: noticed_offers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.noticed_offers (
    target text NOT NULL,
    change_id text NOT NULL
);


--
-- Name: noticed_subjects; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.noticed_subjects (
    target text NOT NULL,
    subject bytea NOT NULL
);


--
-- Name: rejections; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.rejections (
    repository_id bigint NOT NULL,
    change_id text NOT NULL,
    workload text NOT NULL,
    file text NOT NULL,
    container text NOT NULL,
    image text NOT NULL
);


--
-- Name: repositories; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.repositories (
    id bigint NOT NULL,
    name text NOT NULL,
    location text NOT NULL,
    branch text NOT NULL
);


--
-- Name: repositories_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.repositories ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.repositories_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: river_job; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_job (
    id bigint NOT NULL,
    state public.river_job_state DEFAULT 'available'::public.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);


--
-- Name: river_job_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: river_job_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.river_job_id_seq OWNED BY public.river_job.id;


--
-- Name: river_leader; Type: TABLE; Schema: public; Owner: -
--

CREATE UNLOGGED TABLE public.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);


--
-- Name: river_migration; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);


--
-- Name: river_notification; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);


--
-- Name: river_notification_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: river_notification_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.river_notification_id_seq OWNED BY public.river_notification.id;


--
-- Name: river_queue; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


--
-- Name: river_job id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);


--
-- Name: river_notification id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);


--
-- Data for Name: approvals; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.approvals VALUES ('mc3sauophc6vvk3b', 'proxy:reviewer', 'reviewer', '{email:reviewer@example.com,platform}', '2026-12-25 21:35:54.687992+00');


--
-- Data for Name: audit_events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.audit_events VALUES (1, '2026-12-25 21:35:51.20602+00', NULL, 'author', 'login', 'recorded', '', '', 'Sign in', '', '', 'As proxy:author, from 127.0.0.1. Groups: email:author@example.com, platform.', '{}', '{}', 0, false, NULL, NULL, '', '91f2364f89a12a8641b2f98e8c11671c5abd40a72d63b73ced48275dacbe9769');
INSERT INTO public.audit_events VALUES (2, '2026-12-25 21:35:51.307316+00', NULL, 'author', 'create-token', 'recorded', '', '', 'Create the token "ci"', '', '', 'Token b23vy74j3m of author: operator in direct, until 2027-01-24.', '{}', '{}', 0, false, NULL, NULL, '91f2364f89a12a8641b2f98e8c11671c5abd40a72d63b73ced48275dacbe9769', '717c2f3a5d7f502cbe2c9c30fa2c0f5a7d5980bb462752febf932990ebf04edd');
INSERT INTO public.audit_events VALUES (3, '2026-12-25 21:35:51.344391+00', NULL, 'author', 'create-token', 'recorded', '', '', 'Create the token "old"', '', '', 'Token o4yvem477a of author: viewer, until 2027-01-24.', '{}', '{}', 0, false, NULL, NULL, '717c2f3a5d7f502cbe2c9c30fa2c0f5a7d5980bb462752febf932990ebf04edd', '4d0d52a3f78a3e9da24ec8f95b23c8280143a0870be61807db5d9a040001510c');
INSERT INTO public.audit_events VALUES (4, '2026-12-25 21:35:51.394762+00', NULL, 'author', 'revoke-token', 'recorded', '', '', 'Revoke the token "old"', '', '', 'Token o4yvem477a of author: viewer, until 2027-01-24.', '{}', '{}', 0, false, NULL, NULL, '4d0d52a3f78a3e9da24ec8f95b23c8280143a0870be61807db5d9a040001510c', '42081bc83eb9cd45b23bdb449df4f74e4e77cee57fe930d54aca2b02b066cbbe');
INSERT INTO public.audit_events VALUES (5, '2026-12-25 21:35:51.999228+00', 1, 'author', 'auto-release', 'discarded', 'ppfukph3vj55cnek', '', 'Release web:1.1.0 to default:deployment/worker', 'chore: Auto-release default:deployment/worker from 1.0.0 to 1.1.0

- default:deployment/worker app (worker.yaml): 127.0.0.1:45671/web 1.0.0 -> 1.1.0', '', 'Rejected: automation will not offer this image to the workload again.', '{default:deployment/worker}', '{worker.yaml}', 0, false, '{"changes":[{"file":"worker.yaml","resource":"default:deployment/worker","path":"spec.template.spec.containers[name=app].image","kind":"changed","old":"127.0.0.1:45671/web:1.0.0","new":"127.0.0.1:45671/web:1.1.0","line":17}],"files":[{"path":"worker.yaml","status":"modified","added":1,"removed":1,"sections":[{"folded":true,"count":13},{"count":6,"rows":[{"old":{"number":14,"text":"    spec:"},"new":{"number":14,"text":"    spec:"}},{"old":{"number":15,"text":"      containers:"},"new":{"number":15,"text":"      containers:"}},{"old":{"number":16,"text":"      - name: app"},"new":{"number":16,"text":"      - name: app"}},{"changed":true,"old":{"number":17,"text":"        image: 127.0.0.1:45671/web:1.0.0","marks":[{"start":35,"end":40}]},"new":{"number":17,"text":"        image: 127.0.0.1:45671/web:1.1.0","marks":[{"start":35,"end":40}]}},{"old":{"number":18},"new":{"number":18}},{"old":{"number":19,"text":"        args: [ ''a'',  b ]"},"new":{"number":19,"text":"        args: [ ''a'',  b ]"}}]}]}],"effect":{}}', '\x64696666202d2d67697420612f776f726b65722e79616d6c20622f776f726b65722e79616d6c0a2d2d2d20612f776f726b65722e79616d6c0a2b2b2b20622f776f726b65722e79616d6c0a4040202d31342c36202b31342c362040400a2020202020737065633a0a20202020202020636f6e7461696e6572733a0a202020202020202d206e616d653a206170700a2d2020202020202020696d6167653a203132372e302e302e313a34353637312f7765623a312e302e300a2b2020202020202020696d6167653a203132372e302e302e313a34353637312f7765623a312e312e300a200a202020202020202020617267733a205b202761272c202062205d0a', '42081bc83eb9cd45b23bdb449df4f74e4e77cee57fe930d54aca2b02b066cbbe', 'bdefea93916b3e9f9865d9796221f6c995b8c62a10fd3f85cc893bdc3a491d08');
INSERT INTO public.audit_events VALUES (6, '2026-12-25 21:35:52.492903+00', 1, 'author', 'lock', 'pushing', '2xophryq7a5o5iq5', '6f4922a4068e1309ee800b487c7e98fb284a99b4', 'Lock default:deployment/web', 'Lock default:deployment/web

Stocktaking', 'Stocktaking', '', '{default:deployment/web}', '{web.yaml}', 0, false, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"web.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', 'bdefea93916b3e9f9865d9796221f6c995b8c62a10fd3f85cc893bdc3a491d08', '08e736dac8b8f0381f760d347f824051863c31515ad1b91aff957696450c5a5f');
INSERT INTO public.audit_events VALUES (7, '2026-12-25 21:35:52.779523+00', 1, 'author', 'lock', 'committed', '2xophryq7a5o5iq5', '6f4922a4068e1309ee800b487c7e98fb284a99b4', 'Lock default:deployment/web', 'Lock default:deployment/web

Stocktaking', 'Stocktaking', '', '{default:deployment/web}', '{web.yaml}', 0, false, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"web.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '08e736dac8b8f0381f760d347f824051863c31515ad1b91aff957696450c5a5f', '68be0be425b5670f2a06695978265bee8d49eb9869b11e12335c0f947108479d');
INSERT INTO public.audit_events VALUES (8, '2026-12-25 21:35:53.185096+00', 1, 'author', 'annotate', 'superseded', 'rz4hvib3re4ztcxq', '', 'Set stale on default:deployment/web', 'Set stale on default:deployment/web', '', 'web.yaml changed after this preview was made, so nothing was committed.', '{default:deployment/web}', '{web.yaml}', 0, false, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations.stale","kind":"added","new":"yes","line":10}],"files":[{"path":"web.yaml","status":"modified","added":1,"sections":[{"folded":true,"count":6},{"count":7,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    stale: \"yes\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":11,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":12,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":13,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c372040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b202020207374616c653a2022796573220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '68be0be425b5670f2a06695978265bee8d49eb9869b11e12335c0f947108479d', 'be8f3746201f6e58dbc56c1d46914d37c1bf7f46c6bbc899e3d199149a0e2f1b');
INSERT INTO public.audit_events VALUES (9, '2026-12-25 21:35:53.439203+00', 1, 'author', 'set-image', 'refused', '', '', 'Release to default:deployment/web', '', '', 'web.yaml: line 18: default:deployment/web is locked by author (Stocktaking); unlock it, or use --force', '{default:deployment/web}', '{web.yaml}', 0, false, NULL, NULL, 'be8f3746201f6e58dbc56c1d46914d37c1bf7f46c6bbc899e3d199149a0e2f1b', '21f1866d03c8d34aedd2919267c207b69574589bfd99eb63d387353f75193a2d');
INSERT INTO public.audit_events VALUES (10, '2026-12-25 21:35:53.750885+00', 1, 'author', 'annotate', 'pushing', 'bgln22zo6s7tk7by', '5398a60f4403237a4e9ce3e393238af1982c68b3', 'Set refused on default:deployment/web', 'Set refused on default:deployment/web', '', '', '{default:deployment/web}', '{web.yaml}', 0, false, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations.refused","kind":"added","new":"yes","line":13}],"files":[{"path":"web.yaml","status":"modified","added":1,"sections":[{"folded":true,"count":9},{"count":7,"rows":[{"old":{"number":10,"text":"    fluxcd.io/locked: \"true\""},"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"old":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""},"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"old":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""},"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"changed":true,"new":{"number":13,"text":"    refused: \"yes\""}},{"old":{"number":13,"text":"spec:"},"new":{"number":14,"text":"spec:"}},{"old":{"number":14,"text":"  template:"},"new":{"number":15,"text":"  template:"}},{"old":{"number":15,"text":"    spec:"},"new":{"number":16,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d31302c36202b31302c372040400a2020202020666c757863642e696f2f6c6f636b65643a202274727565220a2020202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2020202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a2b20202020726566757365643a2022796573220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '21f1866d03c8d34aedd2919267c207b69574589bfd99eb63d387353f75193a2d', 'a08190e38c51620622869484786ffaac4ef466cab184981eb425ab3a5e259b3a');
INSERT INTO public.audit_events VALUES (11, '2026-12-25 21:35:54.029988+00', 1, 'author', 'annotate', 'failed', 'bgln22zo6s7tk7by', '', 'Set refused on default:deployment/web', 'Set refused on default:deployment/web', '', 'Git refused the commit: Closed for maintenance
pre-receive hook declined', '{default:deployment/web}', '{web.yaml}', 0, false, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations.refused","kind":"added","new":"yes","line":13}],"files":[{"path":"web.yaml","status":"modified","added":1,"sections":[{"folded":true,"count":9},{"count":7,"rows":[{"old":{"number":10,"text":"    fluxcd.io/locked: \"true\""},"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"old":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""},"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"old":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""},"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"changed":true,"new":{"number":13,"text":"    refused: \"yes\""}},{"old":{"number":13,"text":"spec:"},"new":{"number":14,"text":"spec:"}},{"old":{"number":14,"text":"  template:"},"new":{"number":15,"text":"  template:"}},{"old":{"number":15,"text":"    spec:"},"new":{"number":16,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d31302c36202b31302c372040400a2020202020666c757863642e696f2f6c6f636b65643a202274727565220a2020202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2020202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a2b20202020726566757365643a2022796573220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', 'a08190e38c51620622869484786ffaac4ef466cab184981eb425ab3a5e259b3a', 'aa1bbcb95d2753bec81dccd4a407ecacbb487cdc0e421da1f527c4d246e5649b');
INSERT INTO public.audit_events VALUES (12, '2026-12-25 21:35:54.537152+00', 1, 'ops', 'outside', 'observed', '', '65b0e5bff481632cc464827d4e0d31cface188d6', 'Reformat', 'Reformat', '', '', '{}', '{worker.yaml}', 1, false, '{"losses":[{"kind":"comment","file":"worker.yaml","line":1,"text":"# Owned by ops.","resource":"default:deployment/worker"}],"files":[{"path":"worker.yaml","status":"modified","removed":1,"sections":[{"count":4,"rows":[{"changed":true,"old":{"number":1,"text":"# Owned by ops."}},{"old":{"number":2,"text":"apiVersion: apps/v1"},"new":{"number":1,"text":"apiVersion: apps/v1"}},{"old":{"number":3,"text":"kind: Deployment"},"new":{"number":2,"text":"kind: Deployment"}},{"old":{"number":4,"text":"metadata:"},"new":{"number":3,"text":"metadata:"}}]},{"folded":true,"count":15}]}]}', '\x64696666202d2d67697420612f776f726b65722e79616d6c20622f776f726b65722e79616d6c0a2d2d2d20612f776f726b65722e79616d6c0a2b2b2b20622f776f726b65722e79616d6c0a4040202d312c34202b312c332040400a2d23204f776e6564206279206f70732e0a2061706956657273696f6e3a20617070732f76310a206b696e643a204465706c6f796d656e740a206d657461646174613a0a', 'aa1bbcb95d2753bec81dccd4a407ecacbb487cdc0e421da1f527c4d246e5649b', '43d3675e5fdb9b6deda6b2f6c2bdbccf1231e6a4fa84f93bc88d9f7f15777f73');
INSERT INTO public.audit_events VALUES (13, '2026-12-25 21:35:54.592827+00', 1, 'author', 'lock', 'awaiting-approval', 'mc3sauophc6vvk3b', '', 'Lock default:deployment/ledger', 'Lock default:deployment/ledger

Stocktaking', 'Stocktaking', 'ledger.yaml needs a second person from platform.', '{default:deployment/ledger}', '{ledger.yaml}', 0, false, '{"changes":[{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"ledger.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f6c65646765722e79616d6c20622f6c65646765722e79616d6c0a2d2d2d20612f6c65646765722e79616d6c0a2b2b2b20622f6c65646765722e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '43d3675e5fdb9b6deda6b2f6c2bdbccf1231e6a4fa84f93bc88d9f7f15777f73', 'f575703a357f9d6d89481c9dbde318d1c26d0456be7c1d258b04a5b7dfa285e2');
INSERT INTO public.audit_events VALUES (14, '2026-12-25 21:35:54.664858+00', NULL, 'reviewer', 'login', 'recorded', '', '', 'Sign in', '', '', 'As proxy:reviewer, from 127.0.0.1. Groups: email:reviewer@example.com, platform.', '{}', '{}', 0, false, NULL, NULL, 'f575703a357f9d6d89481c9dbde318d1c26d0456be7c1d258b04a5b7dfa285e2', '2bd77c4f8ea19b02fc2f861efd7fae91b209ea53d993f9400992181d64490f4c');
INSERT INTO public.audit_events VALUES (15, '2026-12-25 21:35:54.710914+00', 1, 'reviewer', 'lock', 'approved', 'mc3sauophc6vvk3b', '', 'Lock default:deployment/ledger', 'Lock default:deployment/ledger

Stocktaking', 'Stocktaking', '', '{default:deployment/ledger}', '{ledger.yaml}', 0, false, '{"changes":[{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"ledger.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f6c65646765722e79616d6c20622f6c65646765722e79616d6c0a2d2d2d20612f6c65646765722e79616d6c0a2b2b2b20622f6c65646765722e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '2bd77c4f8ea19b02fc2f861efd7fae91b209ea53d993f9400992181d64490f4c', '9d0796e9b948e8e4e8ed70ce4ca408c4937f39979341b10678117185c50397ab');
INSERT INTO public.audit_events VALUES (16, '2026-12-25 21:35:54.85372+00', 2, 'author', 'lock', 'pushing', 'p5mmdeyeo4hn7n3t', 'd32a1eed50937200c510f1b827924bf630a2a50d', 'Lock default:deployment/web', 'Lock default:deployment/web

Stocktaking', 'Stocktaking', '', '{default:deployment/web}', '{web.yaml}', 0, false, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"web.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}]}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '9d0796e9b948e8e4e8ed70ce4ca408c4937f39979341b10678117185c50397ab', '0b2f97d13fbbf6d0bad897d99921b9dd9b5f828504383ef52c07368fadcb2678');
INSERT INTO public.audit_events VALUES (17, '2026-12-25 21:35:58.32869+00', 2, 'author', 'lock', 'in-review', 'p5mmdeyeo4hn7n3t', 'd32a1eed50937200c510f1b827924bf630a2a50d', 'Lock default:deployment/web', 'Lock default:deployment/web

Stocktaking', 'Stocktaking', 'http://127.0.0.1:41665/maintainer/protected/pulls/1', '{default:deployment/web}', '{web.yaml}', 0, false, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"web.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}]}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '0b2f97d13fbbf6d0bad897d99921b9dd9b5f828504383ef52c07368fadcb2678', '13c8d3f91b896e47aaa8399a503308f08a8d37c5d000033ad125a80c326cb9ba');


--
-- Data for Name: change_files; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.change_files VALUES ('edxkdorcvza3mwbf', 'web.yaml', '2c20a3313ae773534b10898d9dad665fbe316ee0', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a207765620a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a20202020666c757863642e696f2f6c6f636b65643a202274727565220a20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34353637312f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a207765620a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a20202020666c757863642e696f2f6c6f636b65643a202274727565220a20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a202020207374616c653a2022796573220a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34353637312f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a');
INSERT INTO public.change_files VALUES ('mc3sauophc6vvk3b', 'ledger.yaml', 'a16c5c7ec2ba2ad8d4c3eddea63a1bce7035b7f1', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a206c65646765720a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34353637312f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a206c65646765720a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a20202020666c757863642e696f2f6c6f636b65643a202274727565220a20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34353637312f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a');
INSERT INTO public.change_files VALUES ('p5mmdeyeo4hn7n3t', 'web.yaml', '6eb1beffdd35b24aba29dd062bf93232c4ecf337', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a207765620a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34353637312f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a207765620a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a20202020666c757863642e696f2f6c6f636b65643a202274727565220a20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34353637312f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a');
INSERT INTO public.change_files VALUES ('fztfdiigcptwfzjq', 'web.yaml', '2c20a3313ae773534b10898d9dad665fbe316ee0', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a207765620a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a20202020666c757863642e696f2f6c6f636b65643a202274727565220a20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34353637312f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a207765620a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a20202020666c757863642e696f2f6c6f636b65643a202274727565220a20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a202020206f70656e3a2022796573220a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34353637312f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a');


--
-- Data for Name: changes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.changes VALUES ('ppfukph3vj55cnek', 1, 'discarded', 'auto-release', 'Release web:1.1.0 to default:deployment/worker', 'chore: Auto-release default:deployment/worker from 1.0.0 to 1.1.0

- default:deployment/worker app (worker.yaml): 127.0.0.1:45671/web 1.0.0 -> 1.1.0', '', 'automation', '{default:deployment/worker}', '{worker.yaml}', 0, NULL, '{"changes":[{"file":"worker.yaml","resource":"default:deployment/worker","path":"spec.template.spec.containers[name=app].image","kind":"changed","old":"127.0.0.1:45671/web:1.0.0","new":"127.0.0.1:45671/web:1.1.0","line":17}],"files":[{"path":"worker.yaml","status":"modified","added":1,"removed":1,"sections":[{"folded":true,"count":13},{"count":6,"rows":[{"old":{"number":14,"text":"    spec:"},"new":{"number":14,"text":"    spec:"}},{"old":{"number":15,"text":"      containers:"},"new":{"number":15,"text":"      containers:"}},{"old":{"number":16,"text":"      - name: app"},"new":{"number":16,"text":"      - name: app"}},{"changed":true,"old":{"number":17,"text":"        image: 127.0.0.1:45671/web:1.0.0","marks":[{"start":35,"end":40}]},"new":{"number":17,"text":"        image: 127.0.0.1:45671/web:1.1.0","marks":[{"start":35,"end":40}]}},{"old":{"number":18},"new":{"number":18}},{"old":{"number":19,"text":"        args: [ ''a'',  b ]"},"new":{"number":19,"text":"        args: [ ''a'',  b ]"}}]}]}],"effect":{}}', '\x64696666202d2d67697420612f776f726b65722e79616d6c20622f776f726b65722e79616d6c0a2d2d2d20612f776f726b65722e79616d6c0a2b2b2b20622f776f726b65722e79616d6c0a4040202d31342c36202b31342c362040400a2020202020737065633a0a20202020202020636f6e7461696e6572733a0a202020202020202d206e616d653a206170700a2d2020202020202020696d6167653a203132372e302e302e313a34353637312f7765623a312e302e300a2b2020202020202020696d6167653a203132372e302e302e313a34353637312f7765623a312e312e300a200a202020202020202020617267733a205b202761272c202062205d0a', '7972547af4f2f529d3e0b767893b0f326a4f0b04', 'Rejected: automation will not offer this image to the workload again.', NULL, '', '', '', '', '', NULL, '2026-12-25 21:35:51.802452+00', '2026-12-25 21:35:51.934359+00', true, '', '{automation}', false, NULL, '52036e98068d5eca9328a2af3aed93e6', NULL, '', '', '', 0, '', '');
INSERT INTO public.changes VALUES ('2xophryq7a5o5iq5', 1, 'committed', 'lock', 'Lock default:deployment/web', 'Lock default:deployment/web

Stocktaking', 'Stocktaking', 'author', '{default:deployment/web}', '{web.yaml}', 0, NULL, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"web.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '7972547af4f2f529d3e0b767893b0f326a4f0b04', '', NULL, '6f4922a4068e1309ee800b487c7e98fb284a99b4', '7972547af4f2f529d3e0b767893b0f326a4f0b04', 'author', 'author@example.com', 'Lock default:deployment/web

Stocktaking

Intact-Change: 2xophryq7a5o5iq5
', '2026-12-25 21:35:52+00', '2026-12-25 21:35:52.334457+00', '2026-12-25 21:35:52.771274+00', false, '', '{proxy:author}', false, '[{"workload":"default:deployment/web","file":"web.yaml"}]', 'bc734358181b3f46218ba32fe88d962c', '{"id":"proxy:author","name":"author","email":"author@example.com","groups":["email:author@example.com","platform"],"rights":{"grants":[{"role":"admin"}]}}', '', '', '', 0, '', '');
INSERT INTO public.changes VALUES ('rz4hvib3re4ztcxq', 1, 'superseded', 'annotate', 'Set stale on default:deployment/web', 'Set stale on default:deployment/web', '', 'author', '{default:deployment/web}', '{web.yaml}', 0, NULL, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations.stale","kind":"added","new":"yes","line":10}],"files":[{"path":"web.yaml","status":"modified","added":1,"sections":[{"folded":true,"count":6},{"count":7,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    stale: \"yes\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":11,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":12,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":13,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c372040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b202020207374616c653a2022796573220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '7972547af4f2f529d3e0b767893b0f326a4f0b04', 'web.yaml changed after this preview was made, so nothing was committed.', 'edxkdorcvza3mwbf', '', '', '', '', '', NULL, '2026-12-25 21:35:52.162746+00', '2026-12-25 21:35:53.090747+00', false, '', '{proxy:author}', false, NULL, '7fbe4ff04c154527797929a534edc79e', '{"id":"proxy:author","name":"author","email":"author@example.com","groups":["email:author@example.com","platform"],"rights":{"grants":[{"role":"admin"}]}}', '', '', '', 0, '', '');
INSERT INTO public.changes VALUES ('mc3sauophc6vvk3b', 1, 'proposed', 'lock', 'Lock default:deployment/ledger', 'Lock default:deployment/ledger

Stocktaking', 'Stocktaking', 'author', '{default:deployment/ledger}', '{ledger.yaml}', 0, '{"operations":[{"action":"lock","workload":"default:deployment/ledger","file":"ledger.yaml","user":"author","message":"Stocktaking"}]}', '{"changes":[{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"ledger.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f6c65646765722e79616d6c20622f6c65646765722e79616d6c0a2d2d2d20612f6c65646765722e79616d6c0a2b2b2b20622f6c65646765722e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '65b0e5bff481632cc464827d4e0d31cface188d6', '', NULL, '', '', '', '', '', NULL, '2026-12-25 21:35:54.337992+00', NULL, false, '', '{proxy:author}', true, '[{"workload":"default:deployment/ledger","file":"ledger.yaml"}]', '8e48fa84bb7c39d71e89271d466aedd6', '{"id":"proxy:author","name":"author","email":"author@example.com","groups":["email:author@example.com","platform"],"rights":{"grants":[{"role":"admin"}]}}', '', '', '', 0, '', '');
INSERT INTO public.changes VALUES ('p5mmdeyeo4hn7n3t', 2, 'in-review', 'lock', 'Lock default:deployment/web', 'Lock default:deployment/web

Stocktaking', 'Stocktaking', 'author', '{default:deployment/web}', '{web.yaml}', 0, '{"operations":[{"action":"lock","workload":"default:deployment/web","file":"web.yaml","user":"author","message":"Stocktaking"}]}', '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"web.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}]}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '873cb365d4f887fc311b12ba867838ad14c6267d', '', NULL, 'd32a1eed50937200c510f1b827924bf630a2a50d', '873cb365d4f887fc311b12ba867838ad14c6267d', 'author', 'author@example.com', 'Lock default:deployment/web

Stocktaking

Intact-Change: p5mmdeyeo4hn7n3t
', '2026-12-25 21:35:54+00', '2026-12-25 21:35:54.758247+00', NULL, false, '', '{proxy:author}', false, '[{"workload":"default:deployment/web","file":"web.yaml"}]', 'bc734358181b3f46218ba32fe88d962c', '{"id":"proxy:author","name":"author","email":"author@example.com","groups":["email:author@example.com","platform"],"rights":{"grants":[{"role":"admin"}]}}', '', 'intact/p5mmdeye-d32a1ee', '', 1, 'http://127.0.0.1:41665/maintainer/protected/pulls/1', '');
INSERT INTO public.changes VALUES ('edxkdorcvza3mwbf', 1, 'proposed', 'annotate', 'Set stale on default:deployment/web', 'Set stale on default:deployment/web', '', 'author', '{default:deployment/web}', '{web.yaml}', 0, '{"operations":[{"action":"annotate","workload":"default:deployment/web","file":"web.yaml","key":"stale","value":"yes"}]}', '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations.stale","kind":"added","new":"yes","line":13}],"files":[{"path":"web.yaml","status":"modified","added":1,"sections":[{"folded":true,"count":9},{"count":7,"rows":[{"old":{"number":10,"text":"    fluxcd.io/locked: \"true\""},"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"old":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""},"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"old":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""},"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"changed":true,"new":{"number":13,"text":"    stale: \"yes\""}},{"old":{"number":13,"text":"spec:"},"new":{"number":14,"text":"spec:"}},{"old":{"number":14,"text":"  template:"},"new":{"number":15,"text":"  template:"}},{"old":{"number":15,"text":"    spec:"},"new":{"number":16,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d31302c36202b31302c372040400a2020202020666c757863642e696f2f6c6f636b65643a202274727565220a2020202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2020202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a2b202020207374616c653a2022796573220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '6f4922a4068e1309ee800b487c7e98fb284a99b4', 'web.yaml changed after the last preview was made, so nothing was committed. This is the same request on the new version.', NULL, '', '', '', '', '', NULL, '2026-12-25 21:35:53.090747+00', NULL, false, '', '{proxy:author}', false, NULL, '7fbe4ff04c154527797929a534edc79e', NULL, '', '', '', 0, '', '');
INSERT INTO public.changes VALUES ('bgln22zo6s7tk7by', 1, 'failed', 'annotate', 'Set refused on default:deployment/web', 'Set refused on default:deployment/web', '', 'author', '{default:deployment/web}', '{web.yaml}', 0, '{"operations":[{"action":"annotate","workload":"default:deployment/web","file":"web.yaml","key":"refused","value":"yes"}]}', '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations.refused","kind":"added","new":"yes","line":13}],"files":[{"path":"web.yaml","status":"modified","added":1,"sections":[{"folded":true,"count":9},{"count":7,"rows":[{"old":{"number":10,"text":"    fluxcd.io/locked: \"true\""},"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"old":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""},"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"old":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""},"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"changed":true,"new":{"number":13,"text":"    refused: \"yes\""}},{"old":{"number":13,"text":"spec:"},"new":{"number":14,"text":"spec:"}},{"old":{"number":14,"text":"  template:"},"new":{"number":15,"text":"  template:"}},{"old":{"number":15,"text":"    spec:"},"new":{"number":16,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d31302c36202b31302c372040400a2020202020666c757863642e696f2f6c6f636b65643a202274727565220a2020202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2020202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a2b20202020726566757365643a2022796573220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '6f4922a4068e1309ee800b487c7e98fb284a99b4', 'Git refused the commit: Closed for maintenance
pre-receive hook declined', NULL, '', '', '', '', '', NULL, '2026-12-25 21:35:53.594551+00', '2026-12-25 21:35:54.009826+00', false, '', '{proxy:author}', false, NULL, '7610ccbe18ab021f2729081cd4b40e82', '{"id":"proxy:author","name":"author","email":"author@example.com","groups":["email:author@example.com","platform"],"rights":{"grants":[{"role":"admin"}]}}', '', '', '', 0, '', '');
INSERT INTO public.changes VALUES ('fztfdiigcptwfzjq', 1, 'proposed', 'annotate', 'Set open on default:deployment/web', 'Set open on default:deployment/web', '', 'author', '{default:deployment/web}', '{web.yaml}', 0, '{"operations":[{"action":"annotate","workload":"default:deployment/web","file":"web.yaml","key":"open","value":"yes"}]}', '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations.open","kind":"added","new":"yes","line":13}],"files":[{"path":"web.yaml","status":"modified","added":1,"sections":[{"folded":true,"count":9},{"count":7,"rows":[{"old":{"number":10,"text":"    fluxcd.io/locked: \"true\""},"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"old":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""},"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"old":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""},"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"changed":true,"new":{"number":13,"text":"    open: \"yes\""}},{"old":{"number":13,"text":"spec:"},"new":{"number":14,"text":"spec:"}},{"old":{"number":14,"text":"  template:"},"new":{"number":15,"text":"  template:"}},{"old":{"number":15,"text":"    spec:"},"new":{"number":16,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d31302c36202b31302c372040400a2020202020666c757863642e696f2f6c6f636b65643a202274727565220a2020202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2020202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a2b202020206f70656e3a2022796573220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '65b0e5bff481632cc464827d4e0d31cface188d6', '', NULL, '', '', '', '', '', NULL, '2026-12-25 21:35:58.373962+00', NULL, false, '', '{proxy:author}', false, NULL, '2c33c82abf7ef7af34d0671851954bb8', NULL, '', '', '', 0, '', '');


--
-- Data for Name: commits; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.commits VALUES (2, 0, '873cb365d4f887fc311b12ba867838ad14c6267d', false, true, '2026-12-25 21:35:43+00', 'ops', 'Add the manifests', 0, '{}');
INSERT INTO public.commits VALUES (1, 0, '7972547af4f2f529d3e0b767893b0f326a4f0b04', false, true, '2026-12-25 21:35:43+00', 'ops', 'Add the manifests', 0, '{}');
INSERT INTO public.commits VALUES (1, 1, '6f4922a4068e1309ee800b487c7e98fb284a99b4', true, true, '2026-12-25 21:35:52+00', 'author', 'Lock default:deployment/web', 0, '{}');
INSERT INTO public.commits VALUES (1, 2, '65b0e5bff481632cc464827d4e0d31cface188d6', true, true, '2026-12-25 21:35:54+00', 'ops', 'Reformat', 1, '{comment}');


--
-- Data for Name: credentials; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.credentials VALUES ('\x33cc9f8261e0bf0772c864694b583cacaf7fe105f0894bed5eca61235d4a271f', 'visit', 'author', '2026-12-26 09:35:51.003994+00', 'proxy:author', 'author@example.com', '{email:author@example.com,platform}', '2026-12-25 21:35:51.003994+00', NULL, '', NULL, NULL);
INSERT INTO public.credentials VALUES ('\x3dd5447a43f50e224b35b286311f06612fe7e2a72f0a50369cfb370679153ccf', 'token', 'author', '2027-01-24 21:35:51+00', 'proxy:author', 'author@example.com', '{email:author@example.com,platform}', '2026-12-25 21:35:51+00', 'b23vy74j3m', 'ci', '{"role":"operator","repositories":["direct"]}', NULL);
INSERT INTO public.credentials VALUES ('\xc374d728f0a06c349d3e2a1dd1787e728ddac9c761ee92211f3b95c5b62b297e', 'visit', 'reviewer', '2026-12-26 09:35:54.629853+00', 'proxy:reviewer', 'reviewer@example.com', '{email:reviewer@example.com,platform}', '2026-12-25 21:35:54.629853+00', NULL, '', NULL, NULL);


--
-- Data for Name: goose_db_version; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.goose_db_version VALUES (1, 0, true, '2026-12-25 21:35:48.774764');
INSERT INTO public.goose_db_version VALUES (2, 1, true, '2026-12-25 21:35:48.897517');
INSERT INTO public.goose_db_version VALUES (3, 2, true, '2026-12-25 21:35:49.21477');
INSERT INTO public.goose_db_version VALUES (4, 3, true, '2026-12-25 21:35:49.394756');
INSERT INTO public.goose_db_version VALUES (5, 4, true, '2026-12-25 21:35:49.507727');
INSERT INTO public.goose_db_version VALUES (6, 5, true, '2026-12-25 21:35:49.548786');


--
-- Data for Name: image_builds; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: image_changes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.image_changes VALUES (2, 0, 'default:deployment/web', 'web.yaml', 'app', '', '127.0.0.1:45671/web:1.0.0');
INSERT INTO public.image_changes VALUES (1, 0, 'default:deployment/cart', 'apps/base/cart.yaml', 'app', '', '127.0.0.1:45671/web:1.0.0');
INSERT INTO public.image_changes VALUES (1, 0, 'file:apps/staging/kustomization.yaml', 'apps/staging/kustomization.yaml', '127.0.0.1:45671/web', '', '127.0.0.1:45671/web:1.1.0');
INSERT INTO public.image_changes VALUES (1, 0, 'default:deployment/ledger', 'ledger.yaml', 'app', '', '127.0.0.1:45671/web:1.0.0');
INSERT INTO public.image_changes VALUES (1, 0, 'default:deployment/web', 'web.yaml', 'app', '', '127.0.0.1:45671/web:1.0.0');
INSERT INTO public.image_changes VALUES (1, 0, 'default:deployment/worker', 'worker.yaml', 'app', '', '127.0.0.1:45671/web:1.0.0');


--
-- Data for Name: image_repositories; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.image_repositories VALUES ('127.0.0.1:45671/web', '2026-12-25 21:35:50.74702+00', '2026-12-25 21:35:51.180769+00', '2026-12-25 21:35:51.151129+00', '', 1);


--
-- Data for Name: image_tags; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.image_tags VALUES ('127.0.0.1:45671/web', '1.0.0', '', '2026-12-25 21:35:50.732786+00');
INSERT INTO public.image_tags VALUES ('127.0.0.1:45671/web', '1.1.0', '', '2026-12-25 21:35:50.732786+00');


--
-- Data for Name: live_states; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.live_states VALUES (1, 'export', false, '2026-12-25 21:35:58.442492+00', '\x7b2261706956657273696f6e223a227631222c22696e74616374436f76657273223a5b5d2c226974656d73223a5b7b2261706956657273696f6e223a22617070732f7631222c226b696e64223a224465706c6f796d656e74222c226d65746164617461223a7b226e616d65223a22776562222c22616e6e6f746174696f6e73223a7b22666c757863642e696f2f6c6f636b6564223a2274727565222c22666c757863642e696f2f6c6f636b65645f6d7367223a2253746f636b74616b696e67222c22666c757863642e696f2f6c6f636b65645f75736572223a22617574686f72222c226e6f7465223a2254776f5c6e6c696e65732e5c6e227d2c226c6162656c73223a7b227465616d223a2273686f70227d7d2c2273706563223a7b227265706c69636173223a352c2274656d706c617465223a7b2273706563223a7b22636f6e7461696e657273223a5b7b226e616d65223a22617070222c2261726773223a5b2261222c2262225d2c22696d616765223a223132372e302e302e313a34353637312f7765623a312e302e30227d5d7d7d7d7d5d2c226b696e64223a224c697374227d', '24c671b995ed6c7cd990ff7fc23169850efaff7226c056b919239b160143f965', '{}');


--
-- Data for Name: notice_targets; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: noticed_offers; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: noticed_subjects; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: rejections; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.rejections VALUES (1, 'ppfukph3vj55cnek', 'default:deployment/worker', 'worker.yaml', 'app', '127.0.0.1:45671/web:1.1.0');


--
-- Data for Name: repositories; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.repositories OVERRIDING SYSTEM VALUE VALUES (1, 'direct', 'http://127.0.0.1:37537/manifests.git', 'main');
INSERT INTO public.repositories OVERRIDING SYSTEM VALUE VALUES (2, 'protected', 'http://127.0.0.1:41665/maintainer/protected.git', 'main');


--
-- Data for Name: river_job; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.river_job VALUES (1, 'completed', 1, 3, '2026-12-25 21:35:50.592801+00', '2026-12-25 21:35:50.507023+00', '2026-12-25 21:35:50.899735+00', '2026-12-25 21:35:50.507023+00', 1, '{"asked": "2026-12-25T21:35:50.500114974Z", "repository": "127.0.0.1:45671/web"}', '{vm_2026_12_25T21_35_50_233770}', NULL, 'scan', '{}', 'scan_2_c02b09da9540a9e9', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (2, 'completed', 1, 3, '2026-12-25 21:35:50.625231+00', '2026-12-25 21:35:50.598406+00', '2026-12-25 21:35:51.011328+00', '2026-12-25 21:35:50.598406+00', 1, '{"asked": "2026-12-25T21:35:50.594980254Z"}', '{vm_2026_12_25T21_35_50_233770}', NULL, 'release', '{}', 'release_2', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (4, 'completed', 1, 3, '2026-12-25 21:35:50.900574+00', '2026-12-25 21:35:50.843169+00', '2026-12-25 21:35:51.205555+00', '2026-12-25 21:35:50.843169+00', 1, '{"asked": "2026-12-25T21:35:50.829238659Z", "repository": "127.0.0.1:45671/web"}', '{vm_2026_12_25T21_35_50_096983}', NULL, 'scan', '{}', 'scan_1_c02b09da9540a9e9', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (3, 'completed', 1, 3, '2026-12-25 21:35:51.022141+00', '2026-12-25 21:35:50.676748+00', '2026-12-25 21:35:51.239697+00', '2026-12-25 21:35:50.676748+00', 1, '{"asked": "2026-12-25T21:35:50.651425438Z"}', '{vm_2026_12_25T21_35_50_233770}', NULL, 'release', '{}', 'release_2', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (5, 'completed', 1, 3, '2026-12-25 21:35:51.240892+00', '2026-12-25 21:35:50.890553+00', '2026-12-25 21:35:51.271733+00', '2026-12-25 21:35:50.890553+00', 1, '{"asked": "2026-12-25T21:35:50.888316663Z"}', '{vm_2026_12_25T21_35_50_233770}', NULL, 'release', '{}', 'release_2', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (6, 'completed', 1, 3, '2026-12-25 21:35:51.02275+00', '2026-12-25 21:35:50.90275+00', '2026-12-25 21:35:51.829592+00', '2026-12-25 21:35:50.90275+00', 1, '{"asked": "2026-12-25T21:35:50.900590319Z"}', '{vm_2026_12_25T21_35_50_096983}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (7, 'completed', 1, 3, '2026-12-25 21:35:51.845511+00', '2026-12-25 21:35:51.549344+00', '2026-12-25 21:35:52.006864+00', '2026-12-25 21:35:51.549344+00', 1, '{"asked": "2026-12-25T21:35:51.534172549Z"}', '{vm_2026_12_25T21_35_50_096983}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (8, 'completed', 1, 3, '2026-12-25 21:35:52.0865+00', '2026-12-25 21:35:52.075092+00', '2026-12-25 21:35:52.166816+00', '2026-12-25 21:35:52.075092+00', 1, '{"asked": "2026-12-25T21:35:52.067431478Z"}', '{vm_2026_12_25T21_35_50_096983}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (9, 'completed', 1, 3, '2026-12-25 21:35:52.947091+00', '2026-12-25 21:35:52.903252+00', '2026-12-25 21:35:53.032689+00', '2026-12-25 21:35:52.903252+00', 1, '{"asked": "2026-12-25T21:35:52.902785004Z"}', '{vm_2026_12_25T21_35_50_096983}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (10, 'completed', 1, 3, '2026-12-25 21:35:53.033425+00', '2026-12-25 21:35:52.953072+00', '2026-12-25 21:35:53.189343+00', '2026-12-25 21:35:52.953072+00', 1, '{"asked": "2026-12-25T21:35:52.952648284Z"}', '{vm_2026_12_25T21_35_50_096983}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (11, 'completed', 1, 3, '2026-12-25 21:35:54.449351+00', '2026-12-25 21:35:54.401461+00', '2026-12-25 21:35:54.556745+00', '2026-12-25 21:35:54.401461+00', 1, '{"asked": "2026-12-25T21:35:54.401232485Z"}', '{vm_2026_12_25T21_35_50_096983}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (12, 'completed', 1, 3, '2026-12-25 21:35:54.559659+00', '2026-12-25 21:35:54.493291+00', '2026-12-25 21:35:54.635354+00', '2026-12-25 21:35:54.493291+00', 1, '{"asked": "2026-12-25T21:35:54.489608006Z"}', '{vm_2026_12_25T21_35_50_096983}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (13, 'completed', 1, 3, '2026-12-25 21:35:54.664302+00', '2026-12-25 21:35:54.631912+00', '2026-12-25 21:35:54.682936+00', '2026-12-25 21:35:54.631912+00', 1, '{"asked": "2026-12-25T21:35:54.631248081Z"}', '{vm_2026_12_25T21_35_50_096983}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (14, 'completed', 1, 3, '2026-12-25 21:35:58.361916+00', '2026-12-25 21:35:58.345417+00', '2026-12-25 21:35:58.394251+00', '2026-12-25 21:35:58.345417+00', 1, '{"asked": "2026-12-25T21:35:58.345098096Z"}', '{vm_2026_12_25T21_35_50_233770}', NULL, 'release', '{}', 'release_2', '{}', NULL, NULL);


--
-- Data for Name: river_leader; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: river_migration; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.river_migration VALUES ('main', 1, '2026-12-25 21:35:49.964174+00');
INSERT INTO public.river_migration VALUES ('main', 2, '2026-12-25 21:35:49.988124+00');
INSERT INTO public.river_migration VALUES ('main', 3, '2026-12-25 21:35:50.026766+00');
INSERT INTO public.river_migration VALUES ('main', 4, '2026-12-25 21:35:50.028362+00');
INSERT INTO public.river_migration VALUES ('main', 5, '2026-12-25 21:35:50.032067+00');
INSERT INTO public.river_migration VALUES ('main', 6, '2026-12-25 21:35:50.066735+00');
INSERT INTO public.river_migration VALUES ('main', 7, '2026-12-25 21:35:50.078912+00');
INSERT INTO public.river_migration VALUES ('main', 8, '2026-12-25 21:35:50.096397+00');


--
-- Data for Name: river_notification; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: river_queue; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.river_queue VALUES ('release_1', '2026-12-25 21:35:50.348423+00', '{}', NULL, '2026-12-25 21:35:50.348423+00');
INSERT INTO public.river_queue VALUES ('release_2', '2026-12-25 21:35:50.365771+00', '{}', NULL, '2026-12-25 21:35:50.365771+00');
INSERT INTO public.river_queue VALUES ('scan_2_c02b09da9540a9e9', '2026-12-25 21:35:50.495475+00', '{}', NULL, '2026-12-25 21:35:50.495475+00');
INSERT INTO public.river_queue VALUES ('scan_1_c02b09da9540a9e9', '2026-12-25 21:35:50.801284+00', '{}', NULL, '2026-12-25 21:35:50.801284+00');


--
-- Name: goose_db_version_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.goose_db_version_id_seq', 6, true);


--
-- Name: repositories_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.repositories_id_seq', 2, true);


--
-- Name: river_job_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.river_job_id_seq', 14, true);


--
-- Name: river_notification_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);


--
-- Name: approvals approvals_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (change_id, user_id);


--
-- Name: audit_events audit_events_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audit_events
    ADD CONSTRAINT audit_events_pkey PRIMARY KEY (id);


--
-- Name: audit_events audit_events_previous_hash_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audit_events
    ADD CONSTRAINT audit_events_previous_hash_key UNIQUE (previous_hash);


--
-- Name: changes changes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (id);


--
-- Name: commits commits_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.commits
    ADD CONSTRAINT commits_pkey PRIMARY KEY (repository_id, "position");


--
-- Name: commits commits_repository_id_hash_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.commits
    ADD CONSTRAINT commits_repository_id_hash_key UNIQUE (repository_id, hash);


--
-- Name: credentials credentials_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.credentials
    ADD CONSTRAINT credentials_pkey PRIMARY KEY (secret_hash);


--
-- Name: credentials credentials_token_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.credentials
    ADD CONSTRAINT credentials_token_id_key UNIQUE (token_id);


--
-- Name: goose_db_version goose_db_version_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);


--
-- Name: image_builds image_builds_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.image_builds
    ADD CONSTRAINT image_builds_pkey PRIMARY KEY (digest);


--
-- Name: image_repositories image_repositories_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.image_repositories
    ADD CONSTRAINT image_repositories_pkey PRIMARY KEY (name);


--
-- Name: image_tags image_tags_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.image_tags
    ADD CONSTRAINT image_tags_pkey PRIMARY KEY (repository, name);


--
-- Name: live_states live_states_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.live_states
    ADD CONSTRAINT live_states_pkey PRIMARY KEY (repository_id, from_cluster, name);


--
-- Name: notice_targets notice_targets_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notice_targets
    ADD CONSTRAINT notice_targets_pkey PRIMARY KEY (name);


--
-- Name: noticed_offers noticed_offers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.noticed_offers
    ADD CONSTRAINT noticed_offers_pkey PRIMARY KEY (target, change_id);


--
-- Name: noticed_subjects noticed_subjects_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.noticed_subjects
    ADD CONSTRAINT noticed_subjects_pkey PRIMARY KEY (target, subject);


--
-- Name: repositories repositories_location_branch_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.repositories
    ADD CONSTRAINT repositories_location_branch_key UNIQUE (location, branch);


--
-- Name: repositories repositories_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.repositories
    ADD CONSTRAINT repositories_pkey PRIMARY KEY (id);


--
-- Name: river_job river_job_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);


--
-- Name: river_leader river_leader_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);


--
-- Name: river_migration river_migration_pkey1; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);


--
-- Name: river_notification river_notification_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);


--
-- Name: river_queue river_queue_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);


--
-- Name: audit_events_action; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX audit_events_action ON public.audit_events USING btree (action, id);


--
-- Name: audit_events_actor; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX audit_events_actor ON public.audit_events USING btree (actor, id);


--
-- Name: audit_events_change; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX audit_events_change ON public.audit_events USING btree (change_id, id);


--
-- Name: audit_events_observed_once; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX audit_events_observed_once ON public.audit_events USING btree (repository_id, commit_hash) WHERE (state = 'observed'::text);


--
-- Name: audit_events_one_commit_per_change; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX audit_events_one_commit_per_change ON public.audit_events USING btree (change_id) WHERE (state = 'committed'::text);


--
-- Name: audit_events_state; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX audit_events_state ON public.audit_events USING btree (state, id);


--
-- Name: audit_events_time; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX audit_events_time ON public.audit_events USING btree ("time");


--
-- Name: audit_events_workloads; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX audit_events_workloads ON public.audit_events USING gin (workloads);


--
-- Name: change_files_change; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX change_files_change ON public.change_files USING btree (change_id);


--
-- Name: changes_in_doubt; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX changes_in_doubt ON public.changes USING btree (settled_at) WHERE ((state = 'failed'::text) AND (commit_hash <> ''::text));


--
-- Name: changes_merges; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX changes_merges ON public.changes USING btree (pull_merge) WHERE (pull_merge <> ''::text);


--
-- Name: changes_open; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX changes_open ON public.changes USING btree (repository_id, state, created_at) WHERE (settled_at IS NULL);


--
-- Name: changes_repairs; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX changes_repairs ON public.changes USING btree (repairs) WHERE (repairs <> ''::text);


--
-- Name: changes_retryable; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX changes_retryable ON public.changes USING btree (settled_at) WHERE ((settled_at IS NOT NULL) AND (request IS NOT NULL));


--
-- Name: commits_damaging; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX commits_damaging ON public.commits USING btree (repository_id, "position") WHERE (losses > 0);


--
-- Name: commits_pending; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX commits_pending ON public.commits USING btree (repository_id, arrived, "position") WHERE (NOT indexed);


--
-- Name: credentials_expiry; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX credentials_expiry ON public.credentials USING btree (expires_at);


--
-- Name: credentials_user; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX credentials_user ON public.credentials USING btree (user_id);


--
-- Name: image_changes_commit; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX image_changes_commit ON public.image_changes USING btree (repository_id, "position");


--
-- Name: image_changes_workload; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX image_changes_workload ON public.image_changes USING btree (repository_id, workload, "position");


--
-- Name: rejections_repository; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX rejections_repository ON public.rejections USING btree (repository_id);


--
-- Name: river_job_args_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_args_index ON public.river_job USING gin (args);


--
-- Name: river_job_kind; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_kind ON public.river_job USING btree (kind);


--
-- Name: river_job_metadata_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);


--
-- Name: river_job_prioritized_fetching_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);


--
-- Name: river_job_state_and_finalized_at_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);


--
-- Name: river_job_unique_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));


--
-- Name: river_notification_created_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);


--
-- Name: river_notification_topic_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);


--
-- Name: audit_events audit_events_append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER audit_events_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.audit_events FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_audit_rewrite();

ALTER TABLE public.audit_events ENABLE ALWAYS TRIGGER audit_events_append_only;


--
-- Name: approvals approvals_change_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_change_id_fkey FOREIGN KEY (change_id) REFERENCES public.changes(id);


--
-- Name: audit_events audit_events_repository_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audit_events
    ADD CONSTRAINT audit_events_repository_id_fkey FOREIGN KEY (repository_id) REFERENCES public.repositories(id);


--
-- Name: change_files change_files_change_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.change_files
    ADD CONSTRAINT change_files_change_id_fkey FOREIGN KEY (change_id) REFERENCES public.changes(id);


--
-- Name: changes changes_repository_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_repository_id_fkey FOREIGN KEY (repository_id) REFERENCES public.repositories(id);


--
-- Name: changes changes_superseded_by_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_superseded_by_fkey FOREIGN KEY (superseded_by) REFERENCES public.changes(id);


--
-- Name: commits commits_repository_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.commits
    ADD CONSTRAINT commits_repository_id_fkey FOREIGN KEY (repository_id) REFERENCES public.repositories(id);


--
-- Name: image_changes image_changes_repository_id_position_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.image_changes
    ADD CONSTRAINT image_changes_repository_id_position_fkey FOREIGN KEY (repository_id, "position") REFERENCES public.commits(repository_id, "position") ON DELETE CASCADE;


--
-- Name: image_tags image_tags_repository_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.image_tags
    ADD CONSTRAINT image_tags_repository_fkey FOREIGN KEY (repository) REFERENCES public.image_repositories(name);


--
-- Name: live_states live_states_repository_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.live_states
    ADD CONSTRAINT live_states_repository_id_fkey FOREIGN KEY (repository_id) REFERENCES public.repositories(id);


--
-- Name: noticed_offers noticed_offers_change_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.noticed_offers
    ADD CONSTRAINT noticed_offers_change_id_fkey FOREIGN KEY (change_id) REFERENCES public.changes(id);


--
-- Name: noticed_offers noticed_offers_target_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.noticed_offers
    ADD CONSTRAINT noticed_offers_target_fkey FOREIGN KEY (target) REFERENCES public.notice_targets(name);


--
-- Name: noticed_subjects noticed_subjects_target_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.noticed_subjects
    ADD CONSTRAINT noticed_subjects_target_fkey FOREIGN KEY (target) REFERENCES public.notice_targets(name);


--
-- Name: rejections rejections_change_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rejections
    ADD CONSTRAINT rejections_change_id_fkey FOREIGN KEY (change_id) REFERENCES public.changes(id);


--
-- Name: rejections rejections_repository_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rejections
    ADD CONSTRAINT rejections_repository_id_fkey FOREIGN KEY (repository_id) REFERENCES public.repositories(id);


--
-- PostgreSQL database dump complete
--


