ALTER TABLE waystone.characters ADD hidden boolean NOT NULL DEFAULT false, ADD muted_until timestamptz;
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
    cooldown_ms integer NOT NULL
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
    token_no bigint NOT NULL,
    sequence bigint NOT NULL,
    payload jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (character_no, token_no, sequence)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);
COMMENT ON TABLE waystone.action_results IS 'Internal: recent results, which follow a snapshot.';

ALTER TABLE waystone.events ADD token_no bigint, ADD sequence bigint;
COMMENT ON COLUMN waystone.events.token_no IS 'Internal: with sequence, who sent a defined action.';

CREATE TYPE waystone.event AS (
    event_id bigint, world text, tick bigint, type text, character_id text, data jsonb, committed_at timestamptz
);
COMMENT ON TYPE waystone.event IS 'What a handler takes: a row of take_events.';
