CREATE TABLE waystone.streams (
    world text NOT NULL REFERENCES waystone.worlds ON DELETE CASCADE,
    stream text NOT NULL,
    index smallint NOT NULL CONSTRAINT stream_index_is_0_to_254 CHECK (index BETWEEN 0 AND 254),
    rate double precision NOT NULL,
    fast double precision,
    keepalive double precision NOT NULL,
    epsilon double precision NOT NULL,
    per_character boolean NOT NULL,
    schema jsonb,
    stream_no bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (world, stream),
    CONSTRAINT stream_index_is_used_once UNIQUE (world, index)
);
COMMENT ON TABLE waystone.streams IS 'Each stream''s definition. Its state is only in the server''s memory.';
COMMENT ON COLUMN waystone.streams.stream_no IS 'Internal: tells a stream from a removed one of the same name.';

-- Unlogged, since states are not stored: a game that sets one every frame then waits for no disk.
CREATE UNLOGGED TABLE waystone.stream_calls (
    call_id bigint GENERATED ALWAYS AS IDENTITY,
    world text NOT NULL,
    stream_no bigint NOT NULL,
    character_id text NOT NULL,
    part text NOT NULL CONSTRAINT call_sets_a_known_part CHECK (part IN ('state', 'fast', 'urgent')),
    value jsonb
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = false);
CREATE INDEX stream_calls_by_subject ON waystone.stream_calls (world, stream_no, character_id, part);
COMMENT ON TABLE waystone.stream_calls IS 'Internal: calls from SQL that the world''s server has not taken yet.';
COMMENT ON COLUMN waystone.stream_calls.character_id IS 'Empty if the call names none.';
COMMENT ON COLUMN waystone.stream_calls.value IS 'For the part state, null clears it.';
