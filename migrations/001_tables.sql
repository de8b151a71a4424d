-- Tables that a tick writes have no foreign keys of ours: each would cost a trigger call a row,
-- or a lock that game code could hold against the tick.

CREATE TABLE waystone.worlds (
    world text PRIMARY KEY
        CONSTRAINT world_name_is_short_and_printable
        CHECK (octet_length(world) BETWEEN 1 AND 200 AND world !~ '[[:cntrl:]]'),
    world_no integer GENERATED ALWAYS AS IDENTITY UNIQUE,
    catalog_version bigint NOT NULL DEFAULT 1,
    origin_x integer NOT NULL,
    origin_y integer NOT NULL,
    width integer NOT NULL,
    height integer NOT NULL,
    spawn_tile_x integer NOT NULL,
    spawn_tile_y integer NOT NULL,
    motion text NOT NULL CONSTRAINT motion_is_tile_or_free CHECK (motion IN ('tile', 'free')),
    tick_ms double precision NOT NULL CONSTRAINT tick_ms_is_5_to_60000 CHECK (tick_ms BETWEEN 5 AND 60000),
    view_distance integer NOT NULL DEFAULT 16
        CONSTRAINT view_distance_is_0_to_256 CHECK (view_distance BETWEEN 0 AND 256),
    guests boolean,
    tile_px integer NOT NULL DEFAULT 16 CONSTRAINT tile_px_is_4_to_256 CHECK (tile_px BETWEEN 4 AND 256),
    speed_px double precision NOT NULL DEFAULT 72
        CONSTRAINT speed_px_is_1_to_10000 CHECK (speed_px BETWEEN 1 AND 10000),
    run_factor double precision NOT NULL DEFAULT 2
        CONSTRAINT run_factor_is_1_to_10 CHECK (run_factor BETWEEN 1 AND 10),
    hitbox_width integer NOT NULL DEFAULT 10,
    hitbox_height integer NOT NULL DEFAULT 6,
    created_at timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT hitbox_fits_in_a_tile
        CHECK (hitbox_width BETWEEN 1 AND tile_px AND hitbox_height BETWEEN 1 AND tile_px),
    CONSTRAINT free_motion_ticks_at_least_once_a_second CHECK (motion = 'tile' OR tick_ms <= 1000)
);
COMMENT ON TABLE waystone.worlds IS 'Each world and its settings. An update takes effect between two ticks.';
COMMENT ON COLUMN waystone.worlds.guests IS 'Open to guests; null means only if it is the first world.';

CREATE TABLE waystone.map_names (
    map_no integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    world text NOT NULL,
    map_id text NOT NULL,
    CONSTRAINT map_is_numbered_once UNIQUE (world, map_id)
);
COMMENT ON TABLE waystone.map_names IS 'Internal: numbers for step history, which outlive a re-import.';

CREATE TABLE waystone.maps (
    world text NOT NULL REFERENCES waystone.worlds,
    map_id text NOT NULL,
    map_index integer NOT NULL,
    origin_x integer NOT NULL,
    origin_y integer NOT NULL,
    width integer NOT NULL,
    height integer NOT NULL,
    open_tiles bytea NOT NULL,
    PRIMARY KEY (world, map_id)
);
CREATE INDEX maps_by_extent ON waystone.maps
    USING gist (box(point(origin_x, origin_y), point(origin_x + width - 1, origin_y + height - 1)));
COMMENT ON TABLE waystone.maps IS 'The catalog. Where maps overlap, a tile belongs to the higher map_index.';
COMMENT ON COLUMN waystone.maps.open_tiles IS 'get_bit(open_tiles, local_tile_y * width + local_tile_x) is 1 if open.';

CREATE TABLE waystone.objects (
    world text NOT NULL REFERENCES waystone.worlds,
    name text NOT NULL,
    object_index integer NOT NULL,
    kind text NOT NULL,
    type text NOT NULL,
    world_tile_x integer NOT NULL,
    world_tile_y integer NOT NULL,
    width integer NOT NULL,
    height integer NOT NULL,
    mask bytea,
    properties jsonb NOT NULL,
    settings jsonb NOT NULL,
    PRIMARY KEY (world, name)
);
COMMENT ON TABLE waystone.objects IS 'What the designer placed. kind is spawn, npc, area, portal, door or other.';
COMMENT ON COLUMN waystone.objects.mask IS 'Null for the whole rectangle; else a bit a tile, like maps.open_tiles.';

CREATE TABLE waystone.assets (
    world text NOT NULL REFERENCES waystone.worlds,
    name text NOT NULL,
    content_type text NOT NULL,
    content bytea NOT NULL,
    PRIMARY KEY (world, name)
);
COMMENT ON TABLE waystone.assets IS 'Tile images and their layout, for drawing a world.';

CREATE TABLE waystone.servers (
    server_id bigint PRIMARY KEY,
    url text NOT NULL,
    worlds text[],
    expires_at timestamptz NOT NULL
);
COMMENT ON TABLE waystone.servers IS 'Internal: each server''s lease, and the worlds it will take (null for all).';

-- Apart from worlds, so that an import's lock never meets a tick's.
CREATE TABLE waystone.world_clocks (
    world text PRIMARY KEY,
    server_id bigint,
    epoch bigint NOT NULL DEFAULT 0,
    tick bigint NOT NULL DEFAULT 0,
    highest_revision bigint NOT NULL DEFAULT 0,
    placed_version bigint NOT NULL DEFAULT 1,
    committed_by bigint,
    shared_since timestamptz
) WITH (fillfactor = 20);
COMMENT ON TABLE waystone.world_clocks IS 'Internal: who may commit a world''s next tick, and its last one.';
COMMENT ON COLUMN waystone.world_clocks.shared_since IS 'When the last tick began, if other transactions had rows of it.';
COMMENT ON COLUMN waystone.world_clocks.placed_version IS 'The catalog_version that all characters and NPCs fit.';

-- Room on each page and no index on the tile columns keep a step's update on its page. To tell, PostgreSQL compares
-- every indexed column, and finds those at the front fastest. What a step changes is side by side, since the WAL
-- holds all between the first change and the last.
CREATE TABLE waystone.characters (
    character_no bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    present boolean NOT NULL DEFAULT false,
    frozen boolean NOT NULL DEFAULT false,
    guest boolean NOT NULL DEFAULT false,
    character_id text PRIMARY KEY,
    world text NOT NULL,
    map_id text NOT NULL,
    local_tile_x integer NOT NULL,
    local_tile_y integer NOT NULL,
    world_tile_x integer NOT NULL,
    world_tile_y integer NOT NULL,
    pixel_x double precision,
    pixel_y double precision,
    facing text NOT NULL DEFAULT 'south',
    display_name text NOT NULL,
    metadata jsonb NOT NULL DEFAULT '{}',
    destination_tile_x integer,
    destination_tile_y integer,
    errand jsonb,
    sequence_token_no bigint,
    last_sequence bigint
) WITH (fillfactor = 40);
CREATE INDEX characters_present_by_map ON waystone.characters (world, map_id) WHERE present;
CREATE INDEX characters_that_are_guests ON waystone.characters (character_no) WHERE guest;
COMMENT ON TABLE waystone.characters IS 'Every character, where its last committed step put it.';
COMMENT ON COLUMN waystone.characters.pixel_x IS 'In a free-motion world, at the last record or change of tile.';
COMMENT ON COLUMN waystone.characters.errand IS 'Internal: why it walks, so that a restart carries on.';
COMMENT ON COLUMN waystone.characters.last_sequence IS 'Internal: here, since game code may lock a token''s row.';

CREATE TABLE waystone.deletions (
    character_no bigint PRIMARY KEY,
    world text NOT NULL,
    command_id bigint NOT NULL
);
COMMENT ON TABLE waystone.deletions IS 'Internal: characters that a tick took out of play, until their rows go.';

CREATE TABLE waystone.deleted_characters (
    character_no bigint PRIMARY KEY,
    character_id text NOT NULL,
    deleted_at timestamptz NOT NULL DEFAULT now(),
    world text,
    world_tile_x integer,
    world_tile_y integer
);
COMMENT ON TABLE waystone.deleted_characters IS 'Internal: ids and last tiles that step history still needs.';

CREATE TABLE waystone.tokens (
    token_no bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    token_hash bytea NOT NULL UNIQUE,
    character_no bigint NOT NULL,
    used_at timestamptz NOT NULL DEFAULT now(),
    ended text CONSTRAINT token_ends_for_a_known_reason CHECK (ended IN ('token_replaced', 'token_revoked'))
);
CREATE INDEX tokens_by_character ON waystone.tokens (character_no);
CREATE UNIQUE INDEX character_has_one_live_token ON waystone.tokens (character_no) WHERE ended IS NULL;
COMMENT ON TABLE waystone.tokens IS 'Internal: the SHA-256 of each token''s text.';

CREATE TABLE waystone.npcs (
    world text NOT NULL,
    npc_id text NOT NULL,
    world_tile_x integer NOT NULL,
    world_tile_y integer NOT NULL,
    facing text NOT NULL,
    current_state text NOT NULL DEFAULT 'idle',
    home_tile_x integer NOT NULL,
    home_tile_y integer NOT NULL,
    settings jsonb NOT NULL,
    display_name text GENERATED ALWAYS AS (coalesce(settings ->> 'display_name', npc_id)) STORED,
    origin jsonb,
    saved_tick bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (world, npc_id)
) WITH (fillfactor = 50);
COMMENT ON TABLE waystone.npcs IS 'Every NPC, as of a few seconds ago at most.';
COMMENT ON COLUMN waystone.npcs.origin IS 'Internal: the map object that made it; null if a command did.';

CREATE TABLE waystone.gate_locks (
    world text NOT NULL,
    name text NOT NULL,
    locked boolean NOT NULL,
    PRIMARY KEY (world, name)
);
COMMENT ON TABLE waystone.gate_locks IS 'Doors and areas that a command locked or opened, whatever the map says.';

CREATE TABLE waystone.gate_access (
    character_no bigint NOT NULL,
    world text NOT NULL,
    name text NOT NULL,
    allowed boolean NOT NULL,
    PRIMARY KEY (character_no, world, name)
);
COMMENT ON TABLE waystone.gate_access IS 'Doors and areas that are open or closed to one character, whatever the lock.';

CREATE TABLE waystone.commands (
    command_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    transaction_id xid8 NOT NULL DEFAULT pg_current_xact_id(),
    world text NOT NULL,
    character_no bigint,
    kind text NOT NULL,
    arguments jsonb NOT NULL DEFAULT '{}'
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = false);
-- A command is checked against what the commands before it will have done.
CREATE INDEX commands_that_teleport ON waystone.commands (character_no, command_id) WHERE kind = 'teleport';
CREATE INDEX commands_that_add_or_remove_npcs ON waystone.commands (world, (arguments ->> 'npc_id'), command_id)
    WHERE kind IN ('spawn_npc', 'remove_npc');
COMMENT ON TABLE waystone.commands IS 'Internal: commands that no tick has applied. One follows its character.';

-- History fills a ring of partitions. Truncating an old one frees its space and locks nothing that a tick needs.
CREATE TABLE waystone.history_parts (
    history text NOT NULL,
    part smallint NOT NULL,
    opened_at timestamptz,
    closed_at timestamptz,
    PRIMARY KEY (history, part)
);
COMMENT ON TABLE waystone.history_parts IS 'Internal: a part is empty, open (exactly one a history) or closed.';

CREATE TABLE waystone.step_batches (
    part smallint NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamptz NOT NULL,
    character_nos bigint[] NOT NULL,
    tiles bigint[] NOT NULL,
    details bigint[] NOT NULL
) PARTITION BY LIST (part);
ALTER TABLE waystone.step_batches
    ALTER character_nos SET STORAGE EXTERNAL,
    ALTER tiles SET STORAGE EXTERNAL,
    ALTER details SET STORAGE EXTERNAL;
CREATE INDEX step_batches_by_time ON waystone.step_batches (world, committed_at);
COMMENT ON TABLE waystone.step_batches IS 'Internal: a tick''s steps in order, behind the steps view.';
COMMENT ON COLUMN waystone.step_batches.tiles IS 'x << 32 | y, as signed 32-bit halves.';
COMMENT ON COLUMN waystone.step_batches.details IS
    'map_no << 34 | dx << 19 | dy << 4 | flags. The previous tile is x - dx, y - dy, which are signed 15-bit numbers. '
    'Flags: 0 step, 1 teleport, 2 spawn, 3 arrival from another world, 4 departure to one; plus 8 if the map changed.';

CREATE TABLE waystone.events (
    event_id bigserial NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamptz NOT NULL,
    type text NOT NULL,
    character_id text,
    data jsonb NOT NULL,
    part smallint NOT NULL
) PARTITION BY LIST (part);
CREATE INDEX events_in_order ON waystone.events (world, event_id);
COMMENT ON TABLE waystone.events IS 'What happened. Within a world, event_id rises in commit order.';

DO $$
DECLARE
    history text;
BEGIN
    FOREACH history IN ARRAY ARRAY['step_batches', 'events'] LOOP
        FOR part IN 0..7 LOOP
            EXECUTE format('CREATE TABLE waystone.%I PARTITION OF waystone.%I FOR VALUES IN (%s)',
                           history || '_' || part, history, part);
            INSERT INTO waystone.history_parts (history, part, opened_at)
            VALUES (history, part, CASE WHEN part = 0 THEN now() END);
        END LOOP;
    END LOOP;
END
$$;

-- Ticks change these tables so fast that they are analysed at every chance, and while that runs no step's old row can
-- be reused. A sample a tenth of the usual size keeps it short; the elements of packed arrays are never searched for.
DO $$
DECLARE
    each record;
BEGIN
    FOR each IN
        SELECT attrelid::regclass AS relation, attname, CASE WHEN attndims > 0 THEN 0 ELSE 10 END AS target
        FROM pg_catalog.pg_attribute
        WHERE attrelid = ANY ('{waystone.characters, waystone.step_batches, waystone.events}'::regclass[])
            AND attnum > 0
    LOOP
        EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS %s', each.relation, each.attname, each.target);
    END LOOP;
END
$$;

CREATE TABLE waystone.event_horizons (
    world text PRIMARY KEY,
    dropped_through bigint NOT NULL
);
COMMENT ON TABLE waystone.event_horizons IS 'Internal: the newest event of each world that retention removed.';

CREATE TABLE waystone.consumers (
    consumer text PRIMARY KEY,
    places jsonb NOT NULL DEFAULT '{}'
);
COMMENT ON TABLE waystone.consumers IS 'For each caller of take_events, the last event_id it took from each world.';
