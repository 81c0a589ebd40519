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
-- Name: extend_audit_guides(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.extend_audit_guides() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO audit_days AS known SELECT (time AT TIME ZONE 'UTC')::date, min(id), max(id) FROM added GROUP BY 1
        ON CONFLICT (day) DO UPDATE
        SET first_id = least(known.first_id, excluded.first_id), last_id = greatest(known.last_id, excluded.last_id);
    INSERT INTO audit_workloads SELECT DISTINCT workload FROM added, unnest(workloads) AS workload WHERE workload IS NOT NULL
        ON CONFLICT DO NOTHING;
    RETURN NULL;
END
$$;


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
-- Name: audit_days; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.audit_days (
    day date NOT NULL,
    first_id bigint NOT NULL,
    last_id bigint NOT NULL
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
-- Name: audit_workloads; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.audit_workloads (
    id text NOT NULL,
    folded text GENERATED ALWAYS AS (lower(id)) STORED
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

INSERT INTO public.approvals VALUES ('pn2o5k2pr4l35342', 'proxy:reviewer', 'reviewer', '{email:reviewer@example.com,platform}', '2026-12-26 09:42:21.496634+00');


--
-- Data for Name: audit_days; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.audit_days VALUES ('2026-12-26', 1, 17);


--
-- Data for Name: audit_events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.audit_events VALUES (1, '2026-12-26 09:42:20.742362+00', NULL, 'author', 'login', 'recorded', '', '', 'Sign in', '', '', 'As proxy:author, from 127.0.0.1. Groups: email:author@example.com, platform.', '{}', '{}', 0, false, NULL, NULL, '', 'a3e389d63595a19a56f409849df2c9b0fa09595b439bb6b79b40f956216472ea');
INSERT INTO public.audit_events VALUES (2, '2026-12-26 09:42:20.755735+00', NULL, 'author', 'create-token', 'recorded', '', '', 'Create the token "ci"', '', '', 'Token khtgxa2ht2 of author: operator in direct, until 2027-01-25.', '{}', '{}', 0, false, NULL, NULL, 'a3e389d63595a19a56f409849df2c9b0fa09595b439bb6b79b40f956216472ea', '7b2a253d0af2446dbba0d156be5b2ad254b8c7114b7ae8ae9b19ee8775c86738');
INSERT INTO public.audit_events VALUES (3, '2026-12-26 09:42:20.762963+00', NULL, 'author', 'create-token', 'recorded', '', '', 'Create the token "old"', '', '', 'Token z5oweykrrw of author: viewer, until 2027-01-25.', '{}', '{}', 0, false, NULL, NULL, '7b2a253d0af2446dbba0d156be5b2ad254b8c7114b7ae8ae9b19ee8775c86738', 'c6558cc762003981164f193ba16322b3431a9549123010ae4073ca4aef37c98a');
INSERT INTO public.audit_events VALUES (4, '2026-12-26 09:42:20.771951+00', NULL, 'author', 'revoke-token', 'recorded', '', '', 'Revoke the token "old"', '', '', 'Token z5oweykrrw of author: viewer, until 2027-01-25.', '{}', '{}', 0, false, NULL, NULL, 'c6558cc762003981164f193ba16322b3431a9549123010ae4073ca4aef37c98a', '66dae5048023e1eb29b9839061c4227d3f68fe55fbd0a8631347f594653f941c');
INSERT INTO public.audit_events VALUES (5, '2026-12-26 09:42:20.869544+00', 1, 'author', 'auto-release', 'discarded', '474jo3y77akdvqeb', '', 'Release web:1.1.0 to default:deployment/worker', 'chore: Auto-release default:deployment/worker from 1.0.0 to 1.1.0

- default:deployment/worker app (worker.yaml): 127.0.0.1:41045/web 1.0.0 -> 1.1.0', '', 'Rejected: automation will not offer this image to the workload again.', '{default:deployment/worker}', '{worker.yaml}', 0, false, '{"changes":[{"file":"worker.yaml","resource":"default:deployment/worker","path":"spec.template.spec.containers[name=app].image","kind":"changed","old":"127.0.0.1:41045/web:1.0.0","new":"127.0.0.1:41045/web:1.1.0","line":17}],"files":[{"path":"worker.yaml","status":"modified","added":1,"removed":1,"sections":[{"folded":true,"count":13},{"count":6,"rows":[{"old":{"number":14,"text":"    spec:"},"new":{"number":14,"text":"    spec:"}},{"old":{"number":15,"text":"      containers:"},"new":{"number":15,"text":"      containers:"}},{"old":{"number":16,"text":"      - name: app"},"new":{"number":16,"text":"      - name: app"}},{"changed":true,"old":{"number":17,"text":"        image: 127.0.0.1:41045/web:1.0.0","marks":[{"start":35,"end":40}]},"new":{"number":17,"text":"        image: 127.0.0.1:41045/web:1.1.0","marks":[{"start":35,"end":40}]}},{"old":{"number":18},"new":{"number":18}},{"old":{"number":19,"text":"        args: [ ''a'',  b ]"},"new":{"number":19,"text":"        args: [ ''a'',  b ]"}}]}]}],"effect":{}}', '\x64696666202d2d67697420612f776f726b65722e79616d6c20622f776f726b65722e79616d6c0a2d2d2d20612f776f726b65722e79616d6c0a2b2b2b20622f776f726b65722e79616d6c0a4040202d31342c36202b31342c362040400a2020202020737065633a0a20202020202020636f6e7461696e6572733a0a202020202020202d206e616d653a206170700a2d2020202020202020696d6167653a203132372e302e302e313a34313034352f7765623a312e302e300a2b2020202020202020696d6167653a203132372e302e302e313a34313034352f7765623a312e312e300a200a202020202020202020617267733a205b202761272c202062205d0a', '66dae5048023e1eb29b9839061c4227d3f68fe55fbd0a8631347f594653f941c', 'd8340a23c6be9bf147dabc31af36e9462e416d09e7b9fc7fce4cbf79713a312a');
INSERT INTO public.audit_events VALUES (6, '2026-12-26 09:42:20.986394+00', 1, 'author', 'lock', 'pushing', 'vxxtyq3bqw3gnywb', '2b26ff0c8b940b807ccbc46fbcc456c4ca610ed9', 'Lock default:deployment/web', 'Lock default:deployment/web

Stocktaking', 'Stocktaking', '', '{default:deployment/web}', '{web.yaml}', 0, false, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"web.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', 'd8340a23c6be9bf147dabc31af36e9462e416d09e7b9fc7fce4cbf79713a312a', '8a7fe850abb2046977a7b8bf42119ed318855a85d8b06eee0a08aece67174bb9');
INSERT INTO public.audit_events VALUES (7, '2026-12-26 09:42:21.038842+00', 1, 'author', 'lock', 'committed', 'vxxtyq3bqw3gnywb', '2b26ff0c8b940b807ccbc46fbcc456c4ca610ed9', 'Lock default:deployment/web', 'Lock default:deployment/web

Stocktaking', 'Stocktaking', '', '{default:deployment/web}', '{web.yaml}', 0, false, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"web.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '8a7fe850abb2046977a7b8bf42119ed318855a85d8b06eee0a08aece67174bb9', '569fb8a52f7da387e85c3864dd43e759d566ccf393df0914e581de02d4ab28f5');
INSERT INTO public.audit_events VALUES (8, '2026-12-26 09:42:21.139509+00', 1, 'author', 'annotate', 'superseded', 'yap3gxwdd5a4k4jf', '', 'Set stale on default:deployment/web', 'Set stale on default:deployment/web', '', 'web.yaml changed after this preview was made, so nothing was committed.', '{default:deployment/web}', '{web.yaml}', 0, false, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations.stale","kind":"added","new":"yes","line":10}],"files":[{"path":"web.yaml","status":"modified","added":1,"sections":[{"folded":true,"count":6},{"count":7,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    stale: \"yes\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":11,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":12,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":13,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c372040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b202020207374616c653a2022796573220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '569fb8a52f7da387e85c3864dd43e759d566ccf393df0914e581de02d4ab28f5', '4f25bf8f838c8b28f7c750ab91e4b4b9622bd8194fb77189b74fe74c9115115e');
INSERT INTO public.audit_events VALUES (9, '2026-12-26 09:42:21.174063+00', 1, 'author', 'set-image', 'refused', '', '', 'Release to default:deployment/web', '', '', 'web.yaml: line 18: default:deployment/web is locked by author (Stocktaking); unlock it, or use --force', '{default:deployment/web}', '{web.yaml}', 0, false, NULL, NULL, '4f25bf8f838c8b28f7c750ab91e4b4b9622bd8194fb77189b74fe74c9115115e', '7ede6c25291ec8ec4574796b0766ab449f22341791c0958d91320681ff9657b1');
INSERT INTO public.audit_events VALUES (10, '2026-12-26 09:42:21.24594+00', 1, 'author', 'annotate', 'pushing', 'npsxjgaq3cwy35yc', '85f219ee25fa19997e17df5e4bc3c2d33a176f72', 'Set refused on default:deployment/web', 'Set refused on default:deployment/web', '', '', '{default:deployment/web}', '{web.yaml}', 0, false, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations.refused","kind":"added","new":"yes","line":13}],"files":[{"path":"web.yaml","status":"modified","added":1,"sections":[{"folded":true,"count":9},{"count":7,"rows":[{"old":{"number":10,"text":"    fluxcd.io/locked: \"true\""},"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"old":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""},"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"old":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""},"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"changed":true,"new":{"number":13,"text":"    refused: \"yes\""}},{"old":{"number":13,"text":"spec:"},"new":{"number":14,"text":"spec:"}},{"old":{"number":14,"text":"  template:"},"new":{"number":15,"text":"  template:"}},{"old":{"number":15,"text":"    spec:"},"new":{"number":16,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d31302c36202b31302c372040400a2020202020666c757863642e696f2f6c6f636b65643a202274727565220a2020202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2020202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a2b20202020726566757365643a2022796573220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '7ede6c25291ec8ec4574796b0766ab449f22341791c0958d91320681ff9657b1', '017bbd864f45300a8c1b48f3c430117fa2bd157b93109565a0001037cccb6df8');
INSERT INTO public.audit_events VALUES (11, '2026-12-26 09:42:21.301557+00', 1, 'author', 'annotate', 'failed', 'npsxjgaq3cwy35yc', '', 'Set refused on default:deployment/web', 'Set refused on default:deployment/web', '', 'Git refused the commit: Closed for maintenance
pre-receive hook declined', '{default:deployment/web}', '{web.yaml}', 0, false, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations.refused","kind":"added","new":"yes","line":13}],"files":[{"path":"web.yaml","status":"modified","added":1,"sections":[{"folded":true,"count":9},{"count":7,"rows":[{"old":{"number":10,"text":"    fluxcd.io/locked: \"true\""},"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"old":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""},"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"old":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""},"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"changed":true,"new":{"number":13,"text":"    refused: \"yes\""}},{"old":{"number":13,"text":"spec:"},"new":{"number":14,"text":"spec:"}},{"old":{"number":14,"text":"  template:"},"new":{"number":15,"text":"  template:"}},{"old":{"number":15,"text":"    spec:"},"new":{"number":16,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d31302c36202b31302c372040400a2020202020666c757863642e696f2f6c6f636b65643a202274727565220a2020202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2020202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a2b20202020726566757365643a2022796573220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '017bbd864f45300a8c1b48f3c430117fa2bd157b93109565a0001037cccb6df8', 'a4ef11fa9f3274025cb0494ca44d77382e04c68aac00d37c72936e556f56b1d6');
INSERT INTO public.audit_events VALUES (12, '2026-12-26 09:42:21.395665+00', 1, 'ops', 'outside', 'observed', '', '43768b220b552e6c5d182b8e8e487e16e4076427', 'Reformat', 'Reformat', '', '', '{}', '{worker.yaml}', 1, false, '{"losses":[{"kind":"comment","file":"worker.yaml","line":1,"text":"# Owned by ops.","resource":"default:deployment/worker"}],"files":[{"path":"worker.yaml","status":"modified","removed":1,"sections":[{"count":4,"rows":[{"changed":true,"old":{"number":1,"text":"# Owned by ops."}},{"old":{"number":2,"text":"apiVersion: apps/v1"},"new":{"number":1,"text":"apiVersion: apps/v1"}},{"old":{"number":3,"text":"kind: Deployment"},"new":{"number":2,"text":"kind: Deployment"}},{"old":{"number":4,"text":"metadata:"},"new":{"number":3,"text":"metadata:"}}]},{"folded":true,"count":15}]}]}', '\x64696666202d2d67697420612f776f726b65722e79616d6c20622f776f726b65722e79616d6c0a2d2d2d20612f776f726b65722e79616d6c0a2b2b2b20622f776f726b65722e79616d6c0a4040202d312c34202b312c332040400a2d23204f776e6564206279206f70732e0a2061706956657273696f6e3a20617070732f76310a206b696e643a204465706c6f796d656e740a206d657461646174613a0a', 'a4ef11fa9f3274025cb0494ca44d77382e04c68aac00d37c72936e556f56b1d6', '24e33961b6e17fbcf042da60fb65bc4cb7666f803aec1bcc24b135fac7d6bf35');
INSERT INTO public.audit_events VALUES (13, '2026-12-26 09:42:21.443771+00', 1, 'author', 'lock', 'awaiting-approval', 'pn2o5k2pr4l35342', '', 'Lock default:deployment/ledger', 'Lock default:deployment/ledger

Stocktaking', 'Stocktaking', 'ledger.yaml needs a second person from platform.', '{default:deployment/ledger}', '{ledger.yaml}', 0, false, '{"changes":[{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"ledger.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f6c65646765722e79616d6c20622f6c65646765722e79616d6c0a2d2d2d20612f6c65646765722e79616d6c0a2b2b2b20622f6c65646765722e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '24e33961b6e17fbcf042da60fb65bc4cb7666f803aec1bcc24b135fac7d6bf35', 'd78048108a44a6ee7c0831da3d9a11d89d1e0f6c7dacd32e1400567feba50f74');
INSERT INTO public.audit_events VALUES (14, '2026-12-26 09:42:21.484151+00', NULL, 'reviewer', 'login', 'recorded', '', '', 'Sign in', '', '', 'As proxy:reviewer, from 127.0.0.1. Groups: email:reviewer@example.com, platform.', '{}', '{}', 0, false, NULL, NULL, 'd78048108a44a6ee7c0831da3d9a11d89d1e0f6c7dacd32e1400567feba50f74', '843460f5e1488d104ef5f21887acaa99eb168a3b0fb0d5203764b985d6ad633b');
INSERT INTO public.audit_events VALUES (15, '2026-12-26 09:42:21.502613+00', 1, 'reviewer', 'lock', 'approved', 'pn2o5k2pr4l35342', '', 'Lock default:deployment/ledger', 'Lock default:deployment/ledger

Stocktaking', 'Stocktaking', 'Proposed by author.', '{default:deployment/ledger}', '{ledger.yaml}', 0, false, '{"changes":[{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"ledger.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f6c65646765722e79616d6c20622f6c65646765722e79616d6c0a2d2d2d20612f6c65646765722e79616d6c0a2b2b2b20622f6c65646765722e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '843460f5e1488d104ef5f21887acaa99eb168a3b0fb0d5203764b985d6ad633b', '03638137604172d40d3ee38db10aafc4a48d933f258ce594d1214da40a21d742');
INSERT INTO public.audit_events VALUES (16, '2026-12-26 09:42:21.573377+00', 2, 'author', 'lock', 'pushing', '526rhy6sjwekaisk', '2370c53adaf0e4e0e3c7cdaa9b935b0b6a1c421c', 'Lock default:deployment/web', 'Lock default:deployment/web

Stocktaking', 'Stocktaking', '', '{default:deployment/web}', '{web.yaml}', 0, false, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"web.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}]}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '03638137604172d40d3ee38db10aafc4a48d933f258ce594d1214da40a21d742', '99287830baed2b053e399868be5258d4a30a455814a443528ce62b3f626b4bc0');
INSERT INTO public.audit_events VALUES (17, '2026-12-26 09:42:22.911499+00', 2, 'author', 'lock', 'in-review', '526rhy6sjwekaisk', '2370c53adaf0e4e0e3c7cdaa9b935b0b6a1c421c', 'Lock default:deployment/web', 'Lock default:deployment/web

Stocktaking', 'Stocktaking', 'http://127.0.0.1:37033/maintainer/protected/pulls/1', '{default:deployment/web}', '{web.yaml}', 0, false, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"web.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}]}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '99287830baed2b053e399868be5258d4a30a455814a443528ce62b3f626b4bc0', '85be38dfdb97fd94b1154c23164e7b5be64293424bde1d9a74a893000f6d34ee');


--
-- Data for Name: audit_workloads; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.audit_workloads VALUES ('default:deployment/worker', DEFAULT);
INSERT INTO public.audit_workloads VALUES ('default:deployment/web', DEFAULT);
INSERT INTO public.audit_workloads VALUES ('default:deployment/ledger', DEFAULT);


--
-- Data for Name: change_files; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.change_files VALUES ('hm2drzvq3fofcnaz', 'web.yaml', '2def0b85140dcbd8c4cb872f77d0a5877ace20a7', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a207765620a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a20202020666c757863642e696f2f6c6f636b65643a202274727565220a20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34313034352f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a207765620a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a20202020666c757863642e696f2f6c6f636b65643a202274727565220a20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a202020207374616c653a2022796573220a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34313034352f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a');
INSERT INTO public.change_files VALUES ('pn2o5k2pr4l35342', 'ledger.yaml', '0f4de0d2ff7e4b28719241f92e93ac574d6244a0', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a206c65646765720a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34313034352f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a206c65646765720a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a20202020666c757863642e696f2f6c6f636b65643a202274727565220a20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34313034352f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a');
INSERT INTO public.change_files VALUES ('526rhy6sjwekaisk', 'web.yaml', 'e330b8f93e8ea6435e5e2f3222d2c2382a5ac8a0', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a207765620a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34313034352f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a207765620a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a20202020666c757863642e696f2f6c6f636b65643a202274727565220a20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34313034352f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a');
INSERT INTO public.change_files VALUES ('bdj5goo2zpcosieq', 'web.yaml', '2def0b85140dcbd8c4cb872f77d0a5877ace20a7', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a207765620a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a20202020666c757863642e696f2f6c6f636b65643a202274727565220a20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34313034352f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a', '\x23204f776e6564206279206f70732e0a61706956657273696f6e3a20617070732f76310a6b696e643a204465706c6f796d656e740a6d657461646174613a0a20206e616d653a207765620a2020616e6e6f746174696f6e733a0a202020206e6f74653a207c0a20202020202054776f0a2020202020206c696e65732e0a20202020666c757863642e696f2f6c6f636b65643a202274727565220a20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a202020206f70656e3a2022796573220a737065633a0a202074656d706c6174653a0a20202020737065633a0a202020202020636f6e7461696e6572733a0a2020202020202d206e616d653a206170700a2020202020202020696d6167653a203132372e302e302e313a34313034352f7765623a312e302e300a0a2020202020202020617267733a205b202761272c202062205d0a');


--
-- Data for Name: changes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.changes VALUES ('474jo3y77akdvqeb', 1, 'discarded', 'auto-release', 'Release web:1.1.0 to default:deployment/worker', 'chore: Auto-release default:deployment/worker from 1.0.0 to 1.1.0

- default:deployment/worker app (worker.yaml): 127.0.0.1:41045/web 1.0.0 -> 1.1.0', '', 'automation', '{default:deployment/worker}', '{worker.yaml}', 0, NULL, '{"changes":[{"file":"worker.yaml","resource":"default:deployment/worker","path":"spec.template.spec.containers[name=app].image","kind":"changed","old":"127.0.0.1:41045/web:1.0.0","new":"127.0.0.1:41045/web:1.1.0","line":17}],"files":[{"path":"worker.yaml","status":"modified","added":1,"removed":1,"sections":[{"folded":true,"count":13},{"count":6,"rows":[{"old":{"number":14,"text":"    spec:"},"new":{"number":14,"text":"    spec:"}},{"old":{"number":15,"text":"      containers:"},"new":{"number":15,"text":"      containers:"}},{"old":{"number":16,"text":"      - name: app"},"new":{"number":16,"text":"      - name: app"}},{"changed":true,"old":{"number":17,"text":"        image: 127.0.0.1:41045/web:1.0.0","marks":[{"start":35,"end":40}]},"new":{"number":17,"text":"        image: 127.0.0.1:41045/web:1.1.0","marks":[{"start":35,"end":40}]}},{"old":{"number":18},"new":{"number":18}},{"old":{"number":19,"text":"        args: [ ''a'',  b ]"},"new":{"number":19,"text":"        args: [ ''a'',  b ]"}}]}]}],"effect":{}}', '\x64696666202d2d67697420612f776f726b65722e79616d6c20622f776f726b65722e79616d6c0a2d2d2d20612f776f726b65722e79616d6c0a2b2b2b20622f776f726b65722e79616d6c0a4040202d31342c36202b31342c362040400a2020202020737065633a0a20202020202020636f6e7461696e6572733a0a202020202020202d206e616d653a206170700a2d2020202020202020696d6167653a203132372e302e302e313a34313034352f7765623a312e302e300a2b2020202020202020696d6167653a203132372e302e302e313a34313034352f7765623a312e312e300a200a202020202020202020617267733a205b202761272c202062205d0a', 'ec8eae8490243d6775c61636cf22c74cf01dfb57', 'Rejected: automation will not offer this image to the workload again.', NULL, '', '', '', '', '', NULL, '2026-12-26 09:42:20.851285+00', '2026-12-26 09:42:20.862482+00', true, '', '{automation}', false, NULL, '52036e98068d5eca9328a2af3aed93e6', NULL, '', '', '', 0, '', '');
INSERT INTO public.changes VALUES ('vxxtyq3bqw3gnywb', 1, 'committed', 'lock', 'Lock default:deployment/web', 'Lock default:deployment/web

Stocktaking', 'Stocktaking', 'author', '{default:deployment/web}', '{web.yaml}', 0, NULL, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"web.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', 'ec8eae8490243d6775c61636cf22c74cf01dfb57', '', NULL, '2b26ff0c8b940b807ccbc46fbcc456c4ca610ed9', 'ec8eae8490243d6775c61636cf22c74cf01dfb57', 'author', 'author@example.com', 'Lock default:deployment/web

Stocktaking

Intact-Change: vxxtyq3bqw3gnywb
', '2026-12-26 09:42:20+00', '2026-12-26 09:42:20.960326+00', '2026-12-26 09:42:21.033163+00', false, '', '{proxy:author}', false, '[{"workload":"default:deployment/web","file":"web.yaml"}]', 'bc734358181b3f46218ba32fe88d962c', '{"id":"proxy:author","name":"author","email":"author@example.com","groups":["email:author@example.com","platform"],"rights":{"grants":[{"role":"admin"}]}}', '', '', '', 0, '', '');
INSERT INTO public.changes VALUES ('yap3gxwdd5a4k4jf', 1, 'superseded', 'annotate', 'Set stale on default:deployment/web', 'Set stale on default:deployment/web', '', 'author', '{default:deployment/web}', '{web.yaml}', 0, NULL, '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations.stale","kind":"added","new":"yes","line":10}],"files":[{"path":"web.yaml","status":"modified","added":1,"sections":[{"folded":true,"count":6},{"count":7,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    stale: \"yes\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":11,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":12,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":13,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c372040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b202020207374616c653a2022796573220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', 'ec8eae8490243d6775c61636cf22c74cf01dfb57', 'web.yaml changed after this preview was made, so nothing was committed.', 'hm2drzvq3fofcnaz', '', '', '', '', '', NULL, '2026-12-26 09:42:20.929113+00', '2026-12-26 09:42:21.124778+00', false, '', '{proxy:author}', false, NULL, '7fbe4ff04c154527797929a534edc79e', '{"id":"proxy:author","name":"author","email":"author@example.com","groups":["email:author@example.com","platform"],"rights":{"grants":[{"role":"admin"}]}}', '', '', '', 0, '', '');
INSERT INTO public.changes VALUES ('pn2o5k2pr4l35342', 1, 'proposed', 'lock', 'Lock default:deployment/ledger', 'Lock default:deployment/ledger

Stocktaking', 'Stocktaking', 'author', '{default:deployment/ledger}', '{ledger.yaml}', 0, '{"operations":[{"action":"lock","workload":"default:deployment/ledger","file":"ledger.yaml","user":"author","message":"Stocktaking"}]}', '{"changes":[{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"ledger.yaml","resource":"default:deployment/ledger","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"ledger.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f6c65646765722e79616d6c20622f6c65646765722e79616d6c0a2d2d2d20612f6c65646765722e79616d6c0a2b2b2b20622f6c65646765722e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '43768b220b552e6c5d182b8e8e487e16e4076427', '', NULL, '', '', '', '', '', NULL, '2026-12-26 09:42:21.382533+00', NULL, false, '', '{proxy:author}', true, '[{"workload":"default:deployment/ledger","file":"ledger.yaml"}]', '8e48fa84bb7c39d71e89271d466aedd6', '{"id":"proxy:author","name":"author","email":"author@example.com","groups":["email:author@example.com","platform"],"rights":{"grants":[{"role":"admin"}]}}', '', '', '', 0, '', '');
INSERT INTO public.changes VALUES ('526rhy6sjwekaisk', 2, 'in-review', 'lock', 'Lock default:deployment/web', 'Lock default:deployment/web

Stocktaking', 'Stocktaking', 'author', '{default:deployment/web}', '{web.yaml}', 0, '{"operations":[{"action":"lock","workload":"default:deployment/web","file":"web.yaml","user":"author","message":"Stocktaking"}]}', '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked\"]","kind":"added","new":"true","line":10},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_user\"]","kind":"added","new":"author","line":11},{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations[\"fluxcd.io/locked_msg\"]","kind":"added","new":"Stocktaking","line":12}],"files":[{"path":"web.yaml","status":"modified","added":3,"sections":[{"folded":true,"count":6},{"count":9,"rows":[{"old":{"number":7,"text":"    note: |"},"new":{"number":7,"text":"    note: |"}},{"old":{"number":8,"text":"      Two"},"new":{"number":8,"text":"      Two"}},{"old":{"number":9,"text":"      lines."},"new":{"number":9,"text":"      lines."}},{"changed":true,"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"changed":true,"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"changed":true,"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"old":{"number":10,"text":"spec:"},"new":{"number":13,"text":"spec:"}},{"old":{"number":11,"text":"  template:"},"new":{"number":14,"text":"  template:"}},{"old":{"number":12,"text":"    spec:"},"new":{"number":15,"text":"    spec:"}}]},{"folded":true,"count":5}]}]}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d372c36202b372c392040400a20202020206e6f74653a207c0a2020202020202054776f0a202020202020206c696e65732e0a2b20202020666c757863642e696f2f6c6f636b65643a202274727565220a2b20202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2b20202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', 'fd8b39c644ada88a2a73dc1b44f6463abbf2a199', '', NULL, '2370c53adaf0e4e0e3c7cdaa9b935b0b6a1c421c', 'fd8b39c644ada88a2a73dc1b44f6463abbf2a199', 'author', 'author@example.com', 'Lock default:deployment/web

Stocktaking

Intact-Change: 526rhy6sjwekaisk
', '2026-12-26 09:42:21+00', '2026-12-26 09:42:21.533525+00', NULL, false, '', '{proxy:author}', false, '[{"workload":"default:deployment/web","file":"web.yaml"}]', 'bc734358181b3f46218ba32fe88d962c', '{"id":"proxy:author","name":"author","email":"author@example.com","groups":["email:author@example.com","platform"],"rights":{"grants":[{"role":"admin"}]}}', '', 'intact/526rhy6s-2370c53', '', 1, 'http://127.0.0.1:37033/maintainer/protected/pulls/1', '');
INSERT INTO public.changes VALUES ('hm2drzvq3fofcnaz', 1, 'proposed', 'annotate', 'Set stale on default:deployment/web', 'Set stale on default:deployment/web', '', 'author', '{default:deployment/web}', '{web.yaml}', 0, '{"operations":[{"action":"annotate","workload":"default:deployment/web","file":"web.yaml","key":"stale","value":"yes"}]}', '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations.stale","kind":"added","new":"yes","line":13}],"files":[{"path":"web.yaml","status":"modified","added":1,"sections":[{"folded":true,"count":9},{"count":7,"rows":[{"old":{"number":10,"text":"    fluxcd.io/locked: \"true\""},"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"old":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""},"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"old":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""},"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"changed":true,"new":{"number":13,"text":"    stale: \"yes\""}},{"old":{"number":13,"text":"spec:"},"new":{"number":14,"text":"spec:"}},{"old":{"number":14,"text":"  template:"},"new":{"number":15,"text":"  template:"}},{"old":{"number":15,"text":"    spec:"},"new":{"number":16,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d31302c36202b31302c372040400a2020202020666c757863642e696f2f6c6f636b65643a202274727565220a2020202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2020202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a2b202020207374616c653a2022796573220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '2b26ff0c8b940b807ccbc46fbcc456c4ca610ed9', 'web.yaml changed after the last preview was made, so nothing was committed. This is the same request on the new version.', NULL, '', '', '', '', '', NULL, '2026-12-26 09:42:21.124778+00', NULL, false, '', '{proxy:author}', false, NULL, '7fbe4ff04c154527797929a534edc79e', NULL, '', '', '', 0, '', '');
INSERT INTO public.changes VALUES ('npsxjgaq3cwy35yc', 1, 'failed', 'annotate', 'Set refused on default:deployment/web', 'Set refused on default:deployment/web', '', 'author', '{default:deployment/web}', '{web.yaml}', 0, '{"operations":[{"action":"annotate","workload":"default:deployment/web","file":"web.yaml","key":"refused","value":"yes"}]}', '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations.refused","kind":"added","new":"yes","line":13}],"files":[{"path":"web.yaml","status":"modified","added":1,"sections":[{"folded":true,"count":9},{"count":7,"rows":[{"old":{"number":10,"text":"    fluxcd.io/locked: \"true\""},"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"old":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""},"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"old":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""},"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"changed":true,"new":{"number":13,"text":"    refused: \"yes\""}},{"old":{"number":13,"text":"spec:"},"new":{"number":14,"text":"spec:"}},{"old":{"number":14,"text":"  template:"},"new":{"number":15,"text":"  template:"}},{"old":{"number":15,"text":"    spec:"},"new":{"number":16,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d31302c36202b31302c372040400a2020202020666c757863642e696f2f6c6f636b65643a202274727565220a2020202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2020202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a2b20202020726566757365643a2022796573220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '2b26ff0c8b940b807ccbc46fbcc456c4ca610ed9', 'Git refused the commit: Closed for maintenance
pre-receive hook declined', NULL, '', '', '', '', '', NULL, '2026-12-26 09:42:21.208444+00', '2026-12-26 09:42:21.298416+00', false, '', '{proxy:author}', false, NULL, '7610ccbe18ab021f2729081cd4b40e82', '{"id":"proxy:author","name":"author","email":"author@example.com","groups":["email:author@example.com","platform"],"rights":{"grants":[{"role":"admin"}]}}', '', '', '', 0, '', '');
INSERT INTO public.changes VALUES ('bdj5goo2zpcosieq', 1, 'proposed', 'annotate', 'Set open on default:deployment/web', 'Set open on default:deployment/web', '', 'author', '{default:deployment/web}', '{web.yaml}', 0, '{"operations":[{"action":"annotate","workload":"default:deployment/web","file":"web.yaml","key":"open","value":"yes"}]}', '{"changes":[{"file":"web.yaml","resource":"default:deployment/web","path":"metadata.annotations.open","kind":"added","new":"yes","line":13}],"files":[{"path":"web.yaml","status":"modified","added":1,"sections":[{"folded":true,"count":9},{"count":7,"rows":[{"old":{"number":10,"text":"    fluxcd.io/locked: \"true\""},"new":{"number":10,"text":"    fluxcd.io/locked: \"true\""}},{"old":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""},"new":{"number":11,"text":"    fluxcd.io/locked_user: \"author\""}},{"old":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""},"new":{"number":12,"text":"    fluxcd.io/locked_msg: \"Stocktaking\""}},{"changed":true,"new":{"number":13,"text":"    open: \"yes\""}},{"old":{"number":13,"text":"spec:"},"new":{"number":14,"text":"spec:"}},{"old":{"number":14,"text":"  template:"},"new":{"number":15,"text":"  template:"}},{"old":{"number":15,"text":"    spec:"},"new":{"number":16,"text":"    spec:"}}]},{"folded":true,"count":5}]}],"effect":{}}', '\x64696666202d2d67697420612f7765622e79616d6c20622f7765622e79616d6c0a2d2d2d20612f7765622e79616d6c0a2b2b2b20622f7765622e79616d6c0a4040202d31302c36202b31302c372040400a2020202020666c757863642e696f2f6c6f636b65643a202274727565220a2020202020666c757863642e696f2f6c6f636b65645f757365723a2022617574686f72220a2020202020666c757863642e696f2f6c6f636b65645f6d73673a202253746f636b74616b696e67220a2b202020206f70656e3a2022796573220a20737065633a0a20202074656d706c6174653a0a2020202020737065633a0a', '43768b220b552e6c5d182b8e8e487e16e4076427', '', NULL, '', '', '', '', '', NULL, '2026-12-26 09:42:22.936193+00', NULL, false, '', '{proxy:author}', false, NULL, '2c33c82abf7ef7af34d0671851954bb8', NULL, '', '', '', 0, '', '');


--
-- Data for Name: commits; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.commits VALUES (2, 0, 'fd8b39c644ada88a2a73dc1b44f6463abbf2a199', false, true, '2026-12-26 09:42:19+00', 'ops', 'Add the manifests', 0, '{}');
INSERT INTO public.commits VALUES (1, 0, 'ec8eae8490243d6775c61636cf22c74cf01dfb57', false, true, '2026-12-26 09:42:19+00', 'ops', 'Add the manifests', 0, '{}');
INSERT INTO public.commits VALUES (1, 1, '2b26ff0c8b940b807ccbc46fbcc456c4ca610ed9', true, true, '2026-12-26 09:42:20+00', 'author', 'Lock default:deployment/web', 0, '{}');
INSERT INTO public.commits VALUES (1, 2, '43768b220b552e6c5d182b8e8e487e16e4076427', true, true, '2026-12-26 09:42:21+00', 'ops', 'Reformat', 1, '{comment}');


--
-- Data for Name: credentials; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.credentials VALUES ('\x33cc9f8261e0bf0772c864694b583cacaf7fe105f0894bed5eca61235d4a271f', 'visit', 'author', '2026-12-26 21:42:20.727376+00', 'proxy:author', 'author@example.com', '{email:author@example.com,platform}', '2026-12-26 09:42:20.727376+00', NULL, '', NULL, NULL);
INSERT INTO public.credentials VALUES ('\xd669800b4081bdd6f57d8db15f7c9ad62ab8ee99dfd944599855da41028fde74', 'token', 'author', '2027-01-25 09:42:20+00', 'proxy:author', 'author@example.com', '{email:author@example.com,platform}', '2026-12-26 09:42:20+00', 'khtgxa2ht2', 'ci', '{"role":"operator","repositories":["direct"]}', NULL);
INSERT INTO public.credentials VALUES ('\xc374d728f0a06c349d3e2a1dd1787e728ddac9c761ee92211f3b95c5b62b297e', 'visit', 'reviewer', '2026-12-26 21:42:21.477055+00', 'proxy:reviewer', 'reviewer@example.com', '{email:reviewer@example.com,platform}', '2026-12-26 09:42:21.477055+00', NULL, '', NULL, NULL);


--
-- Data for Name: goose_db_version; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.goose_db_version VALUES (1, 0, true, '2026-12-26 09:42:20.486668');
INSERT INTO public.goose_db_version VALUES (2, 1, true, '2026-12-26 09:42:20.494255');
INSERT INTO public.goose_db_version VALUES (3, 2, true, '2026-12-26 09:42:20.51933');
INSERT INTO public.goose_db_version VALUES (4, 3, true, '2026-12-26 09:42:20.525687');
INSERT INTO public.goose_db_version VALUES (5, 4, true, '2026-12-26 09:42:20.534623');
INSERT INTO public.goose_db_version VALUES (6, 5, true, '2026-12-26 09:42:20.542947');
INSERT INTO public.goose_db_version VALUES (7, 6, true, '2026-12-26 09:42:20.547829');


--
-- Data for Name: image_builds; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: image_changes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.image_changes VALUES (2, 0, 'default:deployment/web', 'web.yaml', 'app', '', '127.0.0.1:41045/web:1.0.0');
INSERT INTO public.image_changes VALUES (1, 0, 'default:deployment/cart', 'apps/base/cart.yaml', 'app', '', '127.0.0.1:41045/web:1.0.0');
INSERT INTO public.image_changes VALUES (1, 0, 'file:apps/staging/kustomization.yaml', 'apps/staging/kustomization.yaml', '127.0.0.1:41045/web', '', '127.0.0.1:41045/web:1.1.0');
INSERT INTO public.image_changes VALUES (1, 0, 'default:deployment/ledger', 'ledger.yaml', 'app', '', '127.0.0.1:41045/web:1.0.0');
INSERT INTO public.image_changes VALUES (1, 0, 'default:deployment/web', 'web.yaml', 'app', '', '127.0.0.1:41045/web:1.0.0');
INSERT INTO public.image_changes VALUES (1, 0, 'default:deployment/worker', 'worker.yaml', 'app', '', '127.0.0.1:41045/web:1.0.0');


--
-- Data for Name: image_repositories; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.image_repositories VALUES ('127.0.0.1:41045/web', '2026-12-26 09:42:20.716383+00', '2026-12-26 09:42:20.768566+00', '2026-12-26 09:42:20.764177+00', '', 1);


--
-- Data for Name: image_tags; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.image_tags VALUES ('127.0.0.1:41045/web', '1.0.0', '', '2026-12-26 09:42:20.749682+00');
INSERT INTO public.image_tags VALUES ('127.0.0.1:41045/web', '1.1.0', '', '2026-12-26 09:42:20.749682+00');


--
-- Data for Name: live_states; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.live_states VALUES (1, 'export', false, '2026-12-26 09:42:22.961874+00', '\x7b2261706956657273696f6e223a227631222c22696e74616374436f76657273223a5b5d2c226974656d73223a5b7b2261706956657273696f6e223a22617070732f7631222c226b696e64223a224465706c6f796d656e74222c226d65746164617461223a7b226e616d65223a22776562222c22616e6e6f746174696f6e73223a7b22666c757863642e696f2f6c6f636b6564223a2274727565222c22666c757863642e696f2f6c6f636b65645f6d7367223a2253746f636b74616b696e67222c22666c757863642e696f2f6c6f636b65645f75736572223a22617574686f72222c226e6f7465223a2254776f5c6e6c696e65732e5c6e227d2c226c6162656c73223a7b227465616d223a2273686f70227d7d2c2273706563223a7b227265706c69636173223a352c2274656d706c617465223a7b2273706563223a7b22636f6e7461696e657273223a5b7b226e616d65223a22617070222c2261726773223a5b2261222c2262225d2c22696d616765223a223132372e302e302e313a34313034352f7765623a312e302e30227d5d7d7d7d7d5d2c226b696e64223a224c697374227d', 'bbc601cca0ab0333f5f36d39d420aa6701d91affa0ff234c9865ba8a0c5bd5a8', '{}');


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

INSERT INTO public.rejections VALUES (1, '474jo3y77akdvqeb', 'default:deployment/worker', 'worker.yaml', 'app', '127.0.0.1:41045/web:1.1.0');


--
-- Data for Name: repositories; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.repositories OVERRIDING SYSTEM VALUE VALUES (1, 'direct', 'http://127.0.0.1:38679/manifests.git', 'main');
INSERT INTO public.repositories OVERRIDING SYSTEM VALUE VALUES (2, 'protected', 'http://127.0.0.1:37033/maintainer/protected.git', 'main');


--
-- Data for Name: river_job; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.river_job VALUES (1, 'completed', 1, 3, '2026-12-26 09:42:20.727549+00', '2026-12-26 09:42:20.703846+00', '2026-12-26 09:42:20.761559+00', '2026-12-26 09:42:20.703846+00', 1, '{"asked": "2026-12-26T09:42:20.702415608Z", "repository": "127.0.0.1:41045/web"}', '{vm_2026_12_26T09_42_20_626579}', NULL, 'scan', '{}', 'scan_2_13fddfb514549402', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (2, 'completed', 1, 3, '2026-12-26 09:42:20.733196+00', '2026-12-26 09:42:20.728633+00', '2026-12-26 09:42:20.832074+00', '2026-12-26 09:42:20.728633+00', 1, '{"asked": "2026-12-26T09:42:20.727459283Z"}', '{vm_2026_12_26T09_42_20_626579}', NULL, 'release', '{}', 'release_2', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (5, 'completed', 1, 3, '2026-12-26 09:42:20.833927+00', '2026-12-26 09:42:20.757731+00', '2026-12-26 09:42:20.849263+00', '2026-12-26 09:42:20.757731+00', 1, '{"asked": "2026-12-26T09:42:20.757573946Z"}', '{vm_2026_12_26T09_42_20_626579}', NULL, 'release', '{}', 'release_2', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (3, 'completed', 1, 3, '2026-12-26 09:42:20.741083+00', '2026-12-26 09:42:20.724613+00', '2026-12-26 09:42:20.771333+00', '2026-12-26 09:42:20.724613+00', 1, '{"asked": "2026-12-26T09:42:20.72030179Z", "repository": "127.0.0.1:41045/web"}', '{vm_2026_12_26T09_42_20_607055}', NULL, 'scan', '{}', 'scan_1_13fddfb514549402', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (4, 'completed', 1, 3, '2026-12-26 09:42:20.750788+00', '2026-12-26 09:42:20.734842+00', '2026-12-26 09:42:20.856279+00', '2026-12-26 09:42:20.734842+00', 1, '{"asked": "2026-12-26T09:42:20.734751477Z"}', '{vm_2026_12_26T09_42_20_607055}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (6, 'completed', 1, 3, '2026-12-26 09:42:20.856435+00', '2026-12-26 09:42:20.82292+00', '2026-12-26 09:42:20.906153+00', '2026-12-26 09:42:20.82292+00', 1, '{"asked": "2026-12-26T09:42:20.822582745Z"}', '{vm_2026_12_26T09_42_20_607055}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (7, 'completed', 1, 3, '2026-12-26 09:42:20.917639+00', '2026-12-26 09:42:20.879226+00', '2026-12-26 09:42:20.941942+00', '2026-12-26 09:42:20.879226+00', 1, '{"asked": "2026-12-26T09:42:20.879144796Z"}', '{vm_2026_12_26T09_42_20_607055}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (8, 'completed', 1, 3, '2026-12-26 09:42:21.089093+00', '2026-12-26 09:42:21.070218+00', '2026-12-26 09:42:21.113328+00', '2026-12-26 09:42:21.070218+00', 1, '{"asked": "2026-12-26T09:42:21.064559693Z"}', '{vm_2026_12_26T09_42_20_607055}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (9, 'completed', 1, 3, '2026-12-26 09:42:21.117195+00', '2026-12-26 09:42:21.083539+00', '2026-12-26 09:42:21.122009+00', '2026-12-26 09:42:21.083539+00', 1, '{"asked": "2026-12-26T09:42:21.080959522Z"}', '{vm_2026_12_26T09_42_20_607055}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (10, 'completed', 1, 3, '2026-12-26 09:42:21.412901+00', '2026-12-26 09:42:21.391368+00', '2026-12-26 09:42:21.428187+00', '2026-12-26 09:42:21.391368+00', 1, '{"asked": "2026-12-26T09:42:21.389497164Z"}', '{vm_2026_12_26T09_42_20_607055}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (11, 'completed', 1, 3, '2026-12-26 09:42:21.42832+00', '2026-12-26 09:42:21.401932+00', '2026-12-26 09:42:21.43509+00', '2026-12-26 09:42:21.401932+00', 1, '{"asked": "2026-12-26T09:42:21.40178278Z"}', '{vm_2026_12_26T09_42_20_607055}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (12, 'completed', 1, 3, '2026-12-26 09:42:21.475934+00', '2026-12-26 09:42:21.466232+00', '2026-12-26 09:42:21.485727+00', '2026-12-26 09:42:21.466232+00', 1, '{"asked": "2026-12-26T09:42:21.465980677Z"}', '{vm_2026_12_26T09_42_20_607055}', NULL, 'release', '{}', 'release_1', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (13, 'completed', 1, 3, '2026-12-26 09:42:22.936556+00', '2026-12-26 09:42:22.925678+00', '2026-12-26 09:42:22.95087+00', '2026-12-26 09:42:22.925678+00', 1, '{"asked": "2026-12-26T09:42:22.924850601Z"}', '{vm_2026_12_26T09_42_20_626579}', NULL, 'release', '{}', 'release_2', '{}', NULL, NULL);


--
-- Data for Name: river_leader; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: river_migration; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.river_migration VALUES ('main', 1, '2026-12-26 09:42:20.560557+00');
INSERT INTO public.river_migration VALUES ('main', 2, '2026-12-26 09:42:20.566612+00');
INSERT INTO public.river_migration VALUES ('main', 3, '2026-12-26 09:42:20.578853+00');
INSERT INTO public.river_migration VALUES ('main', 4, '2026-12-26 09:42:20.580697+00');
INSERT INTO public.river_migration VALUES ('main', 5, '2026-12-26 09:42:20.58556+00');
INSERT INTO public.river_migration VALUES ('main', 6, '2026-12-26 09:42:20.596295+00');
INSERT INTO public.river_migration VALUES ('main', 7, '2026-12-26 09:42:20.600824+00');
INSERT INTO public.river_migration VALUES ('main', 8, '2026-12-26 09:42:20.606553+00');


--
-- Data for Name: river_notification; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: river_queue; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.river_queue VALUES ('release_2', '2026-12-26 09:42:20.669761+00', '{}', NULL, '2026-12-26 09:42:20.669761+00');
INSERT INTO public.river_queue VALUES ('release_1', '2026-12-26 09:42:20.671457+00', '{}', NULL, '2026-12-26 09:42:20.671457+00');
INSERT INTO public.river_queue VALUES ('scan_2_13fddfb514549402', '2026-12-26 09:42:20.701444+00', '{}', NULL, '2026-12-26 09:42:20.701444+00');
INSERT INTO public.river_queue VALUES ('scan_1_13fddfb514549402', '2026-12-26 09:42:20.720043+00', '{}', NULL, '2026-12-26 09:42:20.720043+00');


--
-- Name: goose_db_version_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.goose_db_version_id_seq', 7, true);


--
-- Name: repositories_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.repositories_id_seq', 2, true);


--
-- Name: river_job_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.river_job_id_seq', 13, true);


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
-- Name: audit_days audit_days_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audit_days
    ADD CONSTRAINT audit_days_pkey PRIMARY KEY (day);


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
-- Name: audit_workloads audit_workloads_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audit_workloads
    ADD CONSTRAINT audit_workloads_pkey PRIMARY KEY (id);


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
-- Name: audit_events audit_events_guides; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER audit_events_guides AFTER INSERT ON public.audit_events REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.extend_audit_guides();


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


