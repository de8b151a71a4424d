-- The demo's game, written on Waystone's public functions. docs/demo.md explains it, and docs/screen.md lists the keys
-- that the page draws. Running this file again keeps what players own, so edit it and try:
--
--     psql DATABASE_URL --single-transaction -f game.sql

SELECT pg_advisory_xact_lock(hashtext('demo game'), 0); -- Servers that start together take turns.
CREATE SCHEMA IF NOT EXISTS demo;

-- Rules ---------------------------------------------------------------------------------------------------------------

CREATE OR REPLACE VIEW demo.items (item, glyph, price, is_gear, offers) AS VALUES
    ('gold',   '💰', NULL, false, '[]'::jsonb),
    ('stone',  '🪨', NULL, false, '[{"name": "build", "target": "tile"}]'),
    ('key',    '🗝️', NULL, false, '[]'),
    ('crown',  '👑', NULL, false, '[]'),
    ('potion', '🧪',    3, false, '["drink"]'),
    ('bomb',   '💣',    5, false, '[{"name": "throw", "target": "tile"}]'),
    ('boots',  '👢',    8, true,  '[]'),
    ('boat',   '🛶',   15, true,  '["row"]'),
    ('sword',  '🗡️',   20, true,  '[]'),
    ('bow',    '🏹',   35, true,  '[{"name": "shoot", "glyph": "➶", "target": "npc", "repeat": true}]');

-- One that hurls something misses a player who steps aside in time.
CREATE OR REPLACE VIEW demo.kinds (kind, glyph, size, full_hp, damage, reach, speed, hurls, flees, loot, loot_count)
AS VALUES
    ('rat',      '🐀', 0.9,   6,  1, 1, 0.5, NULL, true,  'gold',    4),
    ('wolf',     '🐺', 1.1,  18,  3, 1, 1.0, NULL, true,  'gold',   10),
    ('bat',      '🦇', 0.9,  10,  2, 1, 1.0, NULL, false, 'potion',  1),
    ('spider',   '🕷️', 1.0,  16,  3, 1, 0.5, NULL, false, 'gold',    8),
    ('skeleton', '💀', 1.0,  24,  3, 4, 0.5, NULL, false, 'key',     1),
    ('ogre',     '👹', 2.0,  90,  9, 6, 0.3, '🎯', false, 'crown',   1),
    ('dragon',   '🐉', 2.5, 150, 12, 6, 0.3, '🔥', false, 'gold',   60);

SELECT waystone.define_terrain('rock', solid => true,
           metadata => '{"glyph": "🪨", "actions": ["mine"]}'),
       waystone.define_terrain('wall', solid => true,
           metadata => '{"color": "#a8866a", "texture": "bricks", "actions": ["mine"]}'),
       waystone.define_terrain('mud', cost => 3, metadata => '{"color": "#7a5a38", "texture": "speckles"}'),
       waystone.define_terrain('water', solid => true, blocks_sight => false, metadata => '{"glyph": " "}'),
       waystone.define_terrain('flagstones', symbol => '_', metadata => '{"color": "#6b6577", "texture": "flagstones"}'),
       waystone.define_terrain('bedrock', solid => true, symbol => '%',
           metadata => '{"color": "#2b2735", "texture": "bricks"}');
SELECT waystone.define_movement('boat', '{"water": 1, "open": 2}'); -- On land it has to be dragged.

-- Players and their bags ----------------------------------------------------------------------------------------------

CREATE TABLE IF NOT EXISTS demo.players (
    character_id text PRIMARY KEY REFERENCES waystone.characters ON DELETE CASCADE,
    home text NOT NULL,
    hp integer NOT NULL DEFAULT 20,
    xp integer NOT NULL DEFAULT 0,
    level integer GENERATED ALWAYS AS (1 + floor(sqrt(xp / 18))) STORED,
    full_hp integer GENERATED ALWAYS AS (20 + 4 * floor(sqrt(xp / 18))) STORED,
    is_rowing boolean NOT NULL DEFAULT false,
    party bigserial
);

CREATE TABLE IF NOT EXISTS demo.bags (
    character_id text REFERENCES demo.players ON DELETE CASCADE,
    item text,
    count integer NOT NULL CHECK (count >= 0),
    PRIMARY KEY (character_id, item)
);

CREATE OR REPLACE FUNCTION demo.owned(who text, what text) RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
    RETURN coalesce(sum(count), 0) FROM demo.bags WHERE character_id = who AND item = what;
END
$$;

-- Private state is for the player alone. Metadata, such as the bar over their head, is for everyone.
CREATE OR REPLACE FUNCTION demo.show_player(who text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM waystone.set_private_state(who, 'bag', jsonb_agg(
        jsonb_build_object('label', item, 'glyph', glyph, 'count', count, 'actions', offers) ORDER BY item))
    FROM demo.bags JOIN demo.items USING (item) WHERE character_id = who AND count > 0;

    PERFORM waystone.set_private_state(who, 'health', health), waystone.set_private_state(who, 'level', to_jsonb(level)),
        waystone.set_private_state(who, 'quest', to_jsonb(CASE
            WHEN crowns > 0 THEN 'You have won a crown! The next dungeon is harder, and a dragon waits in the cave.'
            WHEN demo.owned(who, 'sword') > 0 THEN 'Win the ogre''s crown in the dungeon, south of the square.'
            WHEN demo.owned(who, 'gold') >= 20 THEN 'Buy a sword in the shop, north of the square.'
            ELSE 'Hunt the rats south of the square, until you have 20 gold.' END)),
        waystone.set_metadata(who, jsonb_strip_nulls(jsonb_build_object(
            'bars', CASE WHEN hp < full_hp THEN jsonb_build_array(health) END,
            'glyph', CASE WHEN is_rowing THEN '🛶' END, 'label', nullif(repeat('👑', least(crowns, 5)), ''),
            'actions', '[{"name": "join", "label": "Join their party"}]'::jsonb)))
    FROM demo.players, demo.owned(who, 'crown') crowns, jsonb_build_object('value', hp, 'max', full_hp) health
    WHERE character_id = who;
END
$$;

-- Every item enters and leaves a bag here. A refusal undoes the whole handler, so nothing is ever half paid for.
CREATE OR REPLACE FUNCTION demo.give(who text, what text, amount integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO demo.bags VALUES (who, what, 0) ON CONFLICT DO NOTHING;
    UPDATE demo.bags SET count = count + amount WHERE character_id = who AND item = what AND count + amount >= 0;
    IF NOT FOUND THEN
        PERFORM waystone.refuse('not_enough', format('You need %s %s.', -amount, what));
    END IF;
    PERFORM demo.show_player(who);
END
$$;

CREATE OR REPLACE FUNCTION demo.enrol(who text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO demo.players (character_id, home)
    SELECT character_id, world FROM waystone.characters WHERE character_id = who AND world IN ('demo', 'demo-free')
    ON CONFLICT DO NOTHING;
    IF FOUND THEN
        INSERT INTO demo.bags VALUES (who, 'gold', 10), (who, 'potion', 1), (who, 'bomb', 1);
        PERFORM demo.show_player(who);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION demo.welcome(event waystone.event) RETURNS void LANGUAGE sql AS $$
    SELECT demo.enrol(event.character_id);
$$;

CREATE OR REPLACE FUNCTION demo.send_home(who text) RETURNS void LANGUAGE sql AS $$
    SELECT waystone.teleport(who, spawn_tile_x, spawn_tile_y, world)
    FROM demo.players JOIN waystone.worlds ON world = home WHERE character_id = who;
$$;

-- Wounds heal once a player has been left alone for a while: each blow sets the same timer again.
CREATE OR REPLACE FUNCTION demo.change_hp(who text, change integer) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    player demo.players;
BEGIN
    UPDATE demo.players SET hp = least(hp + change, full_hp) WHERE character_id = who RETURNING * INTO player;
    IF NOT FOUND THEN
        RETURN; -- The character was deleted while its timer ran.
    ELSIF player.hp <= 0 THEN
        UPDATE demo.players SET hp = full_hp WHERE character_id = who;
        PERFORM demo.send_home(who), waystone.send_to_character(who, '{"text": "You faint, and wake in the square."}');
    ELSIF player.hp < player.full_hp THEN
        PERFORM waystone.set_timer(player.home, 'heal ' || md5(who), 4, jsonb_build_object('heal', who));
    END IF;
    PERFORM demo.show_player(who);
END
$$;

CREATE OR REPLACE FUNCTION demo.drink(event waystone.event) RETURNS text LANGUAGE sql AS $$
    SELECT demo.give(event.character_id, 'potion', -1), demo.change_hp(event.character_id, 15);
    SELECT 'You feel better.';
$$;

CREATE OR REPLACE FUNCTION demo.row(event waystone.event) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    rowing boolean;
BEGIN
    IF demo.owned(event.character_id, 'boat') = 0 THEN
        PERFORM waystone.refuse('not_enough', 'You need a boat.');
    END IF;
    UPDATE demo.players SET is_rowing = NOT is_rowing WHERE character_id = event.character_id
    RETURNING is_rowing INTO rowing;
    PERFORM waystone.set_movement(event.character_id, CASE WHEN rowing THEN 'boat' ELSE 'walk' END),
        demo.show_player(event.character_id);
    RETURN CASE WHEN rowing THEN 'Now you can cross the lake.' ELSE 'You put the boat away.' END;
END
$$;

-- Loot ----------------------------------------------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION demo.drop_loot(world text, id text, x integer, y integer, what text, amount integer)
RETURNS void LANGUAGE sql AS $$
    SELECT waystone.place_prop(world, id, x, y, 'loot', jsonb_build_object(
        'item', item, 'count', amount, 'glyph', glyph, 'size', 0.7, 'actions', '["take"]'::jsonb))
    FROM demo.items WHERE item = what;
$$;

-- Of two who grab one thing, take_prop gives it to exactly one.
CREATE OR REPLACE FUNCTION demo.take(event waystone.event) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    id text := event.data #>> '{target,prop_id}';
    loot jsonb := waystone.take_prop(event.world, id);
BEGIN
    IF loot ->> 'item' IS NULL THEN
        PERFORM waystone.refuse('gone', 'There is nothing to take.');
    ELSIF id = 'treasure' THEN
        PERFORM waystone.set_timer(event.world, 'treasure', 60, '{"treasure": true}');
    ELSIF loot ->> 'item' = 'key' THEN
        PERFORM waystone.grant_access(character_id, 'cave_door', home)
        FROM demo.players WHERE character_id = event.character_id;
    END IF;
    PERFORM demo.give(event.character_id, loot ->> 'item', (loot ->> 'count')::integer);
    RETURN loot - 'actions' || jsonb_build_object('text', format('You take %s %s.', loot -> 'count', loot ->> 'item'));
END
$$;

-- Monsters ------------------------------------------------------------------------------------------------------------

CREATE TABLE IF NOT EXISTS demo.monsters (
    world text REFERENCES waystone.worlds ON DELETE CASCADE,
    npc_id text,
    kind text NOT NULL,
    x integer NOT NULL,
    y integer NOT NULL,
    hp integer NOT NULL,
    full_hp integer NOT NULL,
    is_alert boolean NOT NULL DEFAULT false,
    PRIMARY KEY (world, npc_id)
);

CREATE OR REPLACE FUNCTION demo.looks(monster demo.monsters) RETURNS jsonb LANGUAGE sql AS $$
    SELECT jsonb_strip_nulls(jsonb_build_object(
        'glyph', glyph, 'size', size, 'label', CASE WHEN monster.is_alert THEN '❗' END,
        'bars', jsonb_build_array(jsonb_build_object('value', monster.hp, 'max', monster.full_hp)),
        'actions', '[{"name": "attack", "repeat": true}]'::jsonb))
    FROM demo.kinds WHERE kind = monster.kind;
$$;

-- Waystone does the noticing and the chasing, and raises npc_caught for each blow. A durable NPC's row is always exact.
CREATE OR REPLACE FUNCTION demo.spawn(in_world text, id text, of_kind text, at_x integer, at_y integer, depth integer = 1)
RETURNS void LANGUAGE sql AS $$
    INSERT INTO demo.monsters SELECT in_world, id, kind, at_x, at_y, hp, hp
    FROM demo.kinds, div(full_hp * (depth + 1), 2) hp WHERE kind = of_kind
    ON CONFLICT (world, npc_id) DO UPDATE SET hp = excluded.hp, is_alert = false;
    SELECT waystone.spawn_npc(world, npc_id, x, y, jsonb_build_object(
        'display_name', initcap(kind), 'metadata', demo.looks(monsters), 'behavior', 'chase', 'speed', speed,
        'reach', reach, 'repeat_ms', 1000 + 250 * reach, 'sight_range', greatest(reach, 4), 'leash_range', 8,
        'notices', true, 'needs_sight', true, 'durable', true))
    FROM demo.monsters JOIN demo.kinds USING (kind) WHERE world = in_world AND npc_id = id;
$$;

CREATE OR REPLACE FUNCTION demo.notice(event waystone.event) RETURNS void LANGUAGE sql AS $$
    UPDATE demo.monsters SET is_alert = (event.type = 'npc_noticed')
    WHERE world = event.world AND npc_id = event.data ->> 'npc_id' AND hp > 0
    RETURNING waystone.set_npc_metadata(world, npc_id, demo.looks(monsters));
$$;

-- Returns the hit points that are left, or null if that is no living monster.
CREATE OR REPLACE FUNCTION demo.wound(event waystone.event, id text, who text, blow integer) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    monster demo.monsters;
    breed demo.kinds;
    loot_id text := format('loot %s %s', event.event_id, id);
BEGIN
    UPDATE demo.monsters SET hp = greatest(hp - blow, 0) WHERE world = event.world AND npc_id = id AND hp > 0
    RETURNING * INTO monster;
    SELECT * INTO breed FROM demo.kinds WHERE kind = monster.kind;
    IF monster.hp > 0 THEN
        PERFORM waystone.set_npc_metadata(event.world, id, demo.looks(monster)),
            waystone.set_npc_target(event.world, id, who),
            waystone.set_timer(event.world, id, 6, jsonb_build_object('calm', id));
        IF breed.flees AND monster.hp * 3 <= monster.full_hp THEN
            PERFORM waystone.steer_npc(event.world, id, settings => '{"behavior": "flee", "speed": 0.4}');
        END IF;
    ELSIF monster.hp = 0 THEN
        UPDATE demo.players SET xp = xp + monster.full_hp WHERE character_id = who;
        PERFORM demo.drop_loot(world, loot_id, world_tile_x, world_tile_y, breed.loot, breed.loot_count)
        FROM waystone.npcs WHERE world = event.world AND npc_id = id;
        PERFORM waystone.remove_npc(event.world, id), demo.change_hp(who, 0);
        IF event.world NOT LIKE 'dungeon %' THEN
            PERFORM waystone.set_timer(event.world, id, 10 + monster.full_hp, jsonb_build_object('revive', id)),
                waystone.set_timer(event.world, loot_id, 600, jsonb_build_object('rot', loot_id));
        END IF;
    END IF;
    RETURN monster.hp;
END
$$;

-- For both "attack" and "shoot". Their definitions have seen to reach, sight and cooldown.
CREATE OR REPLACE FUNCTION demo.attack(event waystone.event) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    who text := event.character_id;
    weapon integer := CASE event.data ->> 'name'
        WHEN 'shoot' THEN 4 * demo.owned(who, 'bow') ELSE 1 + 3 * demo.owned(who, 'sword') END;
    blow integer := weapon + level FROM demo.players WHERE character_id = who;
    hp integer := demo.wound(event, event.data #>> '{target,npc_id}', who, blow);
BEGIN
    IF weapon = 0 THEN
        PERFORM waystone.refuse('not_enough', 'You need a bow.');
    ELSIF hp IS NULL THEN
        PERFORM waystone.refuse('no_monster', 'That is nothing to fight.');
    END IF;
    RETURN jsonb_build_object('hp', hp);
END
$$;

-- Marks a tile with a prop that blows up a moment later. With a thrower it hurts monsters, and without one, players.
CREATE OR REPLACE FUNCTION demo.light_fuse(event waystone.event, tile text, glyph text, damage integer, thrower text)
RETURNS void LANGUAGE sql AS $$
    SELECT waystone.place_prop(event.world, id, (event.data ->> (tile || '_x'))::integer,
            (event.data ->> (tile || '_y'))::integer, 'fuse', jsonb_build_object('glyph', glyph, 'size', 1.5)),
        waystone.set_timer(event.world, id, 1.3, jsonb_build_object('blast', id, 'damage', damage, 'thrower', thrower))
    FROM concat('fuse ', event.event_id) id;
$$;

CREATE OR REPLACE FUNCTION demo.blast(event waystone.event, id text, damage integer, thrower text)
RETURNS void LANGUAGE sql AS $$
    SELECT demo.change_hp(near.character_id, -damage)
    FROM waystone.props, waystone.characters_near(world, props.world_tile_x, props.world_tile_y, 1) near
    WHERE world = event.world AND prop_id = id AND thrower IS NULL;
    SELECT demo.wound(event, near.npc_id, thrower, damage)
    FROM waystone.props, waystone.npcs_near(world, props.world_tile_x, props.world_tile_y, 2) near, demo.players
    WHERE world = event.world AND prop_id = id AND players.character_id = thrower;
    SELECT waystone.set_prop_metadata(event.world, id, '{"glyph": "💥", "size": 3}'),
        waystone.set_timer(event.world, id, 0.4, jsonb_build_object('rot', id));
$$;

CREATE OR REPLACE FUNCTION demo.throw(event waystone.event) RETURNS void LANGUAGE sql AS $$
    SELECT demo.give(event.character_id, 'bomb', -1), demo.light_fuse(event, 'target_tile', '💣', 20, event.character_id);
$$;

CREATE OR REPLACE FUNCTION demo.strike(event waystone.event) RETURNS void LANGUAGE sql AS $$
    SELECT CASE WHEN hurls IS NULL THEN demo.change_hp(event.character_id, -blow)
        ELSE demo.light_fuse(event, 'world_tile', hurls, blow, NULL) END
    FROM demo.monsters JOIN demo.kinds USING (kind), int4(damage * monsters.full_hp / kinds.full_hp) blow
    WHERE world = event.world AND npc_id = event.data ->> 'npc_id' AND hp > 0;
$$;

-- Mining and building -------------------------------------------------------------------------------------------------

-- With only_terrain, set_tiles changes a tile for just one of those who try at once.
CREATE OR REPLACE FUNCTION demo.mine(event waystone.event) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    x integer := event.data ->> 'target_tile_x';
    y integer := event.data ->> 'target_tile_y';
BEGIN
    IF waystone.set_tiles(event.world, x, y, NULL, only_terrain => 'rock') = 1 THEN
        PERFORM waystone.set_timer(event.world, format('rock %s,%s', x, y), 30, jsonb_build_object('rock', ARRAY[x, y]));
    ELSIF waystone.set_tiles(event.world, x, y, NULL, only_terrain => 'wall') = 0 THEN
        PERFORM waystone.refuse('gone', 'There is nothing to mine.');
    END IF;
    PERFORM demo.give(event.character_id, 'stone', 1);
    RETURN 'You get a stone.';
END
$$;

CREATE OR REPLACE FUNCTION demo.build(event waystone.event) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    x integer := event.data ->> 'target_tile_x';
    y integer := event.data ->> 'target_tile_y';
BEGIN
    PERFORM demo.give(event.character_id, 'stone', -1);
    IF EXISTS (SELECT FROM waystone.props_near(event.world, x, y, 0)) OR EXISTS (
        SELECT FROM waystone.world_objects
        WHERE world = event.world AND kind IN ('area', 'door', 'portal')
            AND x - world_tile_x BETWEEN 0 AND width - 1 AND y - world_tile_y BETWEEN 0 AND height - 1
    ) OR waystone.set_tiles(event.world, x, y, 'wall', only_terrain => 'open') = 0 THEN
        PERFORM waystone.refuse('not_here', 'You cannot build there.');
    END IF;
END
$$;

-- The shop ------------------------------------------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION demo.wares(words text) RETURNS jsonb LANGUAGE sql AS $$
    SELECT jsonb_build_object('title', 'Shop', 'text', words, 'actions', jsonb_agg(jsonb_build_object(
        'name', 'trade', 'data', item, 'glyph', glyph,
        'label', coalesce('Buy ' || item || ': ' || price || ' gold', 'Sell stone: 2 gold')) ORDER BY price))
    FROM demo.items WHERE price IS NOT NULL OR item = 'stone';
$$;

-- Waystone vouches that the player stands by the target. The data is the client's own word, and may be anything.
CREATE OR REPLACE FUNCTION demo.trade(event waystone.event) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    who text := event.character_id;
    ware demo.items;
BEGIN
    SELECT * INTO ware FROM demo.items WHERE item = event.data ->> 'data';
    IF event.data #>> '{target,npc_id}' <> 'shopkeeper' THEN
        PERFORM waystone.refuse('no_target', 'Only the shopkeeper trades.');
    ELSIF ware.item = 'stone' THEN
        PERFORM demo.give(who, 'stone', -1), demo.give(who, 'gold', 2);
        RETURN 'You sell a stone.';
    ELSIF ware.price IS NULL OR ware.is_gear AND demo.owned(who, ware.item) > 0 THEN
        PERFORM waystone.refuse('not_for_sale', 'You cannot buy that, or you have it already.');
    ELSIF ware.item = 'boots' THEN
        PERFORM waystone.set_movement(who, speed => 2);
    END IF;
    PERFORM demo.give(who, 'gold', -ware.price), demo.give(who, ware.item, 1);
    RETURN format('You buy the %s.', ware.item);
END
$$;

-- The dungeon ---------------------------------------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION demo.join(event waystone.event) RETURNS text LANGUAGE sql AS $$
    UPDATE demo.players SET party = leader.party FROM demo.players leader
    WHERE players.character_id = event.character_id AND leader.character_id = event.data #>> '{target,character_id}'
    RETURNING 'You join their party, and will go down the stairs together.';
$$;

-- Four rooms from west to east, at random heights, with a passage from each to the next.
CREATE OR REPLACE FUNCTION demo.dig_dungeon(name text, home text, depth integer) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    xs integer[] := '{4, 14, 24, 35}';
    ys integer[] := ARRAY[7] || ARRAY(SELECT 4 + floor(random() * 7)::integer FROM generate_series(2, 4));
    radii integer[] := ARRAY[2, 2 + random()::integer, 3, 3];
    grid text[] := ARRAY(
        SELECT string_agg(CASE WHEN EXISTS (
            SELECT FROM generate_series(1, 4) room
            WHERE greatest(abs(x - xs[room]), abs(y - ys[room])) <= radii[room]
                OR y = ys[room] AND x BETWEEN xs[room] AND xs[room + 1]
                OR x = xs[room + 1] AND y BETWEEN SYMMETRIC ys[room] AND ys[room + 1]
        ) THEN '_' ELSE '%' END, '' ORDER BY x)
        FROM generate_series(0, 14) y, generate_series(0, 39) x GROUP BY y ORDER BY y);
    way_out jsonb := '{"glyph": "🪜", "label": "Way out", "actions": ["use"]}';
BEGIN
    -- False if someone of the party is down there already.
    IF waystone.create_world(name, grid => grid, settings => (
        SELECT jsonb_build_object('tick_ms', 200, 'remove_after_seconds', 10,
            'exit_world', world, 'exit_tile_x', spawn_tile_x, 'exit_tile_y', spawn_tile_y)
        FROM waystone.worlds WHERE world = home
    )) THEN
        PERFORM waystone.place_prop(name, 'ladder', 2, 7, 'ladder', way_out),
            waystone.place_prop(name, 'far ladder', 38, ys[4], 'ladder', way_out),
            demo.spawn(name, 'ogre', 'ogre', xs[4], ys[4], depth);
        PERFORM demo.spawn(name, kind || ' ' || room || side, kind, xs[room] + 1, ys[room] + side - 1, depth)
        FROM (VALUES (2, 0, 'bat'), (2, 1, 'spider'), (2, 2, 'bat'), (3, 0, 'spider'), (3, 2, 'skeleton'))
            AS lairs (room, side, kind);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION demo.descend(event waystone.event) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    own_party bigint := (SELECT party FROM demo.players WHERE character_id = event.character_id);
    depth integer := (SELECT 1 + max(demo.owned(character_id, 'crown')) FROM demo.players WHERE party = own_party);
    dungeon text := format('dungeon %s-%s', own_party, depth);
BEGIN
    PERFORM demo.dig_dungeon(dungeon, event.world, depth);
    PERFORM waystone.teleport(character_id, 4, 7, dungeon)
    FROM waystone.characters_near(
        event.world, (event.data ->> 'target_tile_x')::integer, (event.data ->> 'target_tile_y')::integer, 8)
    JOIN demo.players USING (character_id) WHERE party = own_party;
END
$$;

-- "use" is what the page sends for a thing that offers nothing else.
CREATE OR REPLACE FUNCTION demo.use(event waystone.event) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    IF event.data #>> '{target,prop_id}' = 'stairs' THEN
        PERFORM demo.descend(event);
    ELSIF event.data #>> '{target,prop_id}' LIKE '%ladder' THEN
        PERFORM demo.send_home(event.character_id);
    ELSIF event.data #>> '{target,object}' = 'chest' THEN
        PERFORM demo.give(event.character_id, 'key', -1), demo.give(event.character_id, 'bomb', 5);
        RETURN '"The key breaks in the lock. You find five bombs."';
    END IF;
    RETURN CASE event.data #>> '{target,npc_id}'
        WHEN 'shopkeeper' THEN demo.wares('Boots make you twice as fast. Click a thing in your bag to use it.')
        WHEN 'villager' THEN '"When the ogre takes aim at you, run! And bring potions, and a friend."'
        WHEN 'farmer' THEN '"Mine rocks, and sell the stones or build with them. They say gold floats on the lake."'
        WHEN 'guard' THEN '"Wolves roam over the bridge. The skeleton beyond them has the key to the cave."'
    END;
END
$$;

-- Timers --------------------------------------------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION demo.when_due(event waystone.event) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    job jsonb := event.data -> 'data';
BEGIN
    IF job ? 'heal' THEN
        PERFORM demo.change_hp(job ->> 'heal', 6);
    ELSIF job ? 'blast' THEN
        PERFORM demo.blast(event, job ->> 'blast', (job ->> 'damage')::integer, job ->> 'thrower');
    ELSIF job ? 'revive' THEN
        PERFORM demo.spawn(world, npc_id, kind, x, y)
        FROM demo.monsters WHERE world = event.world AND npc_id = job ->> 'revive' AND hp = 0;
    ELSIF job ? 'calm' THEN
        PERFORM waystone.steer_npc(world, npc_id, settings => jsonb_build_object('behavior', 'chase', 'speed', speed)),
            waystone.set_npc_target(world, npc_id)
        FROM demo.monsters JOIN demo.kinds USING (kind) WHERE world = event.world AND npc_id = job ->> 'calm' AND hp > 0;
    ELSIF job ? 'rot' THEN
        PERFORM waystone.take_prop(event.world, job ->> 'rot');
    ELSIF job ? 'treasure' THEN
        PERFORM demo.drop_loot(event.world, 'treasure', 49, 52, 'gold', 30);
    ELSIF job ? 'rock' THEN
        PERFORM waystone.set_tiles(
            event.world, (job #>> '{rock,0}')::integer, (job #>> '{rock,1}')::integer, 'rock', only_terrain => 'open');
    END IF;
END
$$;

-- Putting it together -------------------------------------------------------------------------------------------------

SELECT waystone.define_action(name, 'demo.' || handler, reach, needs_sight, cooldown_ms, target) FROM (VALUES
    ('attack', 'attack', 'npc',       1, false,  600),
    ('shoot',  'attack', 'npc',       6, true,   900),
    ('throw',  'throw',  'tile',      7, true,  1000),
    ('mine',   'mine',   'tile',      1, false,  500),
    ('build',  'build',  'tile',      2, false,    0),
    ('take',   'take',   'prop',      1, false,    0),
    ('trade',  'trade',  'npc',       2, false,    0),
    ('join',   'join',   'character', 8, false,    0),
    ('use',    'use',    NULL,        2, false,    0),
    ('drink',  'drink',  NULL,        0, false, 2000),
    ('row',    'row',    NULL,        0, false,    0)
) AS actions (name, handler, target, reach, needs_sight, cooldown_ms);
SELECT waystone.on_event('present', 'demo.welcome'), waystone.on_event('timer', 'demo.when_due'),
       waystone.on_event('npc_noticed', 'demo.notice'), waystone.on_event('npc_lost', 'demo.notice'),
       waystone.on_event('npc_caught', 'demo.strike');

CREATE OR REPLACE FUNCTION demo.furnish(village text) RETURNS void LANGUAGE sql AS $$
    SELECT waystone.set_tiles(village, x, y, terrain, width, height, instead_of) FROM (VALUES
        ('rock', 22, 38, 3, 2, 'open'), ('rock', 36, 38, 2, 1, 'open'),
        ('mud', 41, 38, 4, 4, 'open'), ('mud', 42, 37, 5, 1, 'open'),
        ('water', 51, 33, 6, 13, 'solid'), ('water', 43, 46, 10, 12, 'solid'), ('water', 53, 45, 15, 6, 'solid'),
        ('water', 62, 51, 14, 4, 'solid'), ('water', 46, 55, 30, 5, 'solid')
    ) patches (terrain, x, y, width, height, instead_of);
    SELECT waystone.configure_world(world, '{"tick_ms": 200}') FROM waystone.worlds WHERE world = village AND tick_ms = 600;
    SELECT demo.spawn(village, kind || ' ' || x || ',' || y, kind, x, y) FROM (VALUES
        ('rat', 37, 41), ('rat', 38, 44), ('rat', 46, 43), ('rat', 48, 41), ('rat', 35, 50), ('rat', 25, 53),
        ('wolf', 59, 38), ('wolf', 67, 38), ('wolf', 68, 44), ('skeleton', 81, 44), ('dragon', 86, 7)
    ) lairs (kind, x, y);
    SELECT waystone.place_prop(village, 'stairs', 29, 39, 'stairs', '{"glyph": "🕳️", "label": "Dungeon", "actions": ["use"]}'),
        demo.drop_loot(village, 'treasure', 49, 52, 'gold', 30);
    SELECT demo.enrol(character_id) FROM waystone.characters WHERE world = village;
$$;

SELECT demo.furnish(world) FROM waystone.worlds
WHERE world IN ('demo', 'demo-free') AND world NOT IN (SELECT world FROM demo.monsters);
