ALTER TABLE waystone.characters ADD hidden boolean NOT NULL DEFAULT false, ADD muted_until timestamptz;
ALTER TABLE waystone.characters ALTER hidden SET STATISTICS 10, ALTER muted_until SET STATISTICS 10;
COMMENT ON COLUMN waystone.characters.hidden IS 'Other clients and NPCs do not see it.';

CREATE TABLE waystone.bans (
    character_no bigint PRIMARY KEY,
    until timestamptz NOT NULL
);
COMMENT ON TABLE waystone.bans IS 'Internal: until when a character that was kicked cannot log in with a JWT.';

CREATE TABLE waystone.private_values (
    character_no bigint NOT NULL,
    key text NOT NULL,
    value jsonb NOT NULL,
    PRIMARY KEY (character_no, key)
) WITH (fillfactor = 70);
COMMENT ON TABLE waystone.private_values IS 'Internal: the rows behind the private_states view.';

CREATE TABLE waystone.actions (
    name text PRIMARY KEY,
    handler text,
    function_name text,
    reach integer NOT NULL,
    needs_sight boolean NOT NULL,
    cooldown_ms integer NOT NULL,
    target text
);
COMMENT ON TABLE waystone.actions IS 'The actions that define_action gave rules to.';
COMMENT ON COLUMN waystone.actions.function_name IS 'The handler with its schema, quoted.';

CREATE TABLE waystone.cooldowns (
    character_no bigint NOT NULL,
    name text NOT NULL,
    until timestamptz NOT NULL,
    PRIMARY KEY (character_no, name)
) WITH (fillfactor = 50);
COMMENT ON TABLE waystone.cooldowns IS 'Internal: when a character may next take an action. Only ticks write it.';

CREATE TABLE waystone.action_results (
    character_no bigint NOT NULL,
    event_id bigint NOT NULL,
    token_no bigint NOT NULL,
    sequence bigint,
    payload jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (character_no, event_id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 100, vacuum_truncate = false);
COMMENT ON TABLE waystone.action_results IS 'Internal: recent results, which follow a snapshot.';

ALTER TABLE waystone.events ADD token_no bigint, ADD sequence bigint;
ALTER TABLE waystone.events ALTER token_no SET STATISTICS 0, ALTER sequence SET STATISTICS 0;
COMMENT ON COLUMN waystone.events.token_no IS 'Internal: with sequence, who sent a defined action.';

CREATE TYPE waystone.event AS (
    event_id bigint, world text, tick bigint, type text, character_id text, data jsonb, committed_at timestamptz
);
COMMENT ON TYPE waystone.event IS 'What a handler takes: a row of take_events.';

CREATE TABLE waystone.event_handlers (
    type text NOT NULL,
    handler text NOT NULL,
    function_name text NOT NULL,
    PRIMARY KEY (type, handler),
    CONSTRAINT function_handles_a_type_once UNIQUE (type, function_name)
);
COMMENT ON TABLE waystone.event_handlers IS 'The handlers that on_event added.';
COMMENT ON COLUMN waystone.event_handlers.function_name IS 'The handler with its schema, quoted.';

-- A copy of the event, so that retention cannot take it away from its handler, and a handler cannot hold retention up.
CREATE TABLE waystone.handler_queue (
    event_id bigint NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamptz NOT NULL,
    token_no bigint,
    sequence bigint,
    tries integer NOT NULL DEFAULT 0,
    world text COLLATE "C" NOT NULL,
    handler text COLLATE "C" NOT NULL,
    type text NOT NULL,
    character_id text,
    data jsonb NOT NULL,
    PRIMARY KEY (world, event_id, handler)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = false);
COMMENT ON TABLE waystone.handler_queue IS 'Internal: the calls of handlers that have not committed yet.';
COMMENT ON COLUMN waystone.handler_queue.handler IS 'Empty for an action''s own handler, which so runs first.';

CREATE TABLE waystone.handler_failures (
    event_id bigint NOT NULL,
    handler text NOT NULL,
    sqlstate text NOT NULL,
    message text NOT NULL,
    failed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    world text NOT NULL,
    failure_no bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY
);
CREATE INDEX handler_failures_by_time ON waystone.handler_failures (failed_at);
COMMENT ON TABLE waystone.handler_failures IS 'Each call of a handler that was undone because it failed.';

CREATE TABLE waystone.timers (
    world text NOT NULL REFERENCES waystone.worlds ON DELETE CASCADE,
    timer_id text NOT NULL,
    due_at timestamptz NOT NULL,
    data jsonb,
    repeat_seconds double precision,
    command_id bigint,
    PRIMARY KEY (world, timer_id)
) WITH (autovacuum_vacuum_scale_factor = 0.02, vacuum_truncate = false);
CREATE INDEX timers_by_due_time ON waystone.timers (due_at);
COMMENT ON TABLE waystone.timers IS 'The timers that are waiting.';
COMMENT ON COLUMN waystone.timers.command_id IS 'Internal: what carries its last repeat to the world.';

CREATE TYPE waystone.handler_outcome AS (
    event_id bigint, handler text, result jsonb, state text, message text, code text, has_timed_out boolean
);
COMMENT ON TYPE waystone.handler_outcome IS 'Internal: how a call ended. state is its SQLSTATE, or null for success.';

CREATE TYPE waystone.handler_report AS (
    calls integer, refusals integer, failures integer, last_failure text, retry_no integer, timer_was_set boolean
);
COMMENT ON TYPE waystone.handler_report IS 'Internal: what a transaction of handlers did.';
