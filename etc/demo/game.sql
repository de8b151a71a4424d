-- The demo's game, written on Waystone's public functions. docs/demo.md explains it, and docs/screen.md lists the keys
-- that the page draws. Running this file again keeps what players own, so edit it and try:
--
--     psql DATABASE_URL --single-transaction -f game.sql

SELECT pg_advisory_xact_lock(hashtext('demo game'), 0); -- Servers that start together take turns.
CREATE SCHEMA IF NOT EXISTS demo;

-- Rules ---------------------------------------------------------------------------------------------------------------

CREATE OR REPLACE VIEW demo.items (item, glyph, price, is_gear, offers) AS VALUES
    ('gold',   '🪙', NULL, false, '[]'::jsonb),
    ('stone',  '🪨', NULL, false, '[{"name": "build", "target": "tile"}]'),
    ('crown',  '👑', NULL, false, '[]'),
    ('potion', '🧪',    3, false, '["drink"]'),
    ('boots',  '👢',    8, true,  '[]'),
    ('boat',   '🛶',   15, true,  '["row"]'),
    ('sword',  '🗡️',   20, true,  '[]'),
    ('bow',    '🏹',   25, true,  '[{"name": "shoot", "target": "npc", "repeat": true}]');

CREATE OR REPLACE VIEW demo.kinds (kind, glyph, size, full_hp, damage, reach, flees, loot, loot_count) AS VALUES
    ('rat',      '🐀', 0.8,  6, 1, 1, true,  'gold',    4),
    ('wolf',     '🐺', 1.0, 14, 2, 1, true,  'gold',    9),
    ('bat',      '🦇', 0.8,  8, 1, 1, false, 'potion',  1),
    ('skeleton', '💀', 1.0, 12, 2, 4, false, 'gold',   14),
    ('ogre',     '👹', 1.8, 50, 3, 1, false, 'crown',   1);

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
    is_rowing boolean NOT NULL DEFAULT false,
    party bigserial
);

CREATE TABLE IF NOT EXISTS demo.bags (
    character_id text REFERENCES demo.players ON DELETE CASCADE,
    item text,
    count integer NOT NULL CHECK (count >= 0),
    PRIMARY KEY (character_id, item)
);

-- Hit points and the bag are private. The bar over a player's head is for everyone.
CREATE OR REPLACE FUNCTION demo.show_player(who text) RETURNS void LANGUAGE sql AS $$
    SELECT waystone.set_private_state(who, 'health', jsonb_build_object('value', hp, 'max', 20, 'color', '#e5484d')),
        waystone.set_metadata(who, jsonb_strip_nulls(jsonb_build_object(
            'bars', CASE WHEN hp < 20 THEN jsonb_build_array(jsonb_build_object('value', hp, 'max', 20)) END,
            'glyph', CASE WHEN is_rowing THEN '🛶' END,
            'actions', '[{"name": "join", "label": "Join their party"}]'::jsonb)))
    FROM demo.players WHERE character_id = who;
$$;

CREATE OR REPLACE FUNCTION demo.has(who text, what text) RETURNS boolean LANGUAGE sql AS $$
    SELECT EXISTS (SELECT FROM demo.bags WHERE character_id = who AND item = what AND count > 0);
$$;

-- Every item enters and leaves a bag here. A refusal undoes the whole handler, so nothing is ever half paid for.
CREATE OR REPLACE FUNCTION demo.give(who text, what text, amount integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO demo.bags VALUES (who, what, 0) ON CONFLICT DO NOTHING;
    UPDATE demo.bags SET count = count + amount WHERE character_id = who AND item = what AND count + amount >= 0;
    IF NOT FOUND THEN
        PERFORM waystone.refuse('not_enough', format('You need %s %s.', -amount, what));
    END IF;
    PERFORM waystone.set_private_state(who, 'bag', jsonb_agg(
        jsonb_build_object('label', item, 'glyph', glyph, 'count', count, 'actions', offers) ORDER BY item))
    FROM demo.bags JOIN demo.items USING (item) WHERE character_id = who AND count > 0;
END
$$;

CREATE OR REPLACE FUNCTION demo.enrol(who text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO demo.players (character_id, home)
    SELECT character_id, world FROM waystone.characters WHERE character_id = who AND world IN ('demo', 'demo-free')
    ON CONFLICT DO NOTHING;
    IF FOUND THEN
        PERFORM demo.give(who, 'gold', 10), demo.give(who, 'potion', 1), demo.show_player(who),
            waystone.set_private_state(who, 'quest', '"Win the ogre''s crown. The villager knows how."');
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
    UPDATE demo.players SET hp = least(hp + change, 20) WHERE character_id = who RETURNING * INTO player;
    IF player.hp <= 0 THEN
        UPDATE demo.players SET hp = 20 WHERE character_id = who;
        PERFORM demo.send_home(who), waystone.send_to_character(who, '{"text": "You faint, and wake in the square."}');
    ELSIF player.hp < 20 THEN
        PERFORM waystone.set_timer(player.home, 'heal ' || md5(who), 6, jsonb_build_object('heal', who));
    END IF;
    PERFORM demo.show_player(who);
END
$$;

CREATE OR REPLACE FUNCTION demo.drink(event waystone.event) RETURNS text LANGUAGE sql AS $$
    SELECT demo.give(event.character_id, 'potion', -1), demo.change_hp(event.character_id, 12);
    SELECT 'You feel better.';
$$;

CREATE OR REPLACE FUNCTION demo.row(event waystone.event) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    rowing boolean;
BEGIN
    IF NOT demo.has(event.character_id, 'boat') THEN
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
    id text := coalesce(event.data #>> '{target,prop_id}', '');
    loot jsonb := waystone.take_prop(event.world, id);
BEGIN
    IF loot ->> 'item' IS NULL THEN
        PERFORM waystone.refuse('gone', 'There is nothing to take.');
    ELSIF id = 'treasure' THEN
        PERFORM waystone.set_timer(event.world, 'treasure', 60, '{"treasure": true}');
    ELSIF loot ->> 'item' = 'crown' THEN
        PERFORM waystone.set_private_state(event.character_id, 'quest', '"You have won the crown!"');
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
    is_alert boolean NOT NULL DEFAULT false,
    PRIMARY KEY (world, npc_id)
);

CREATE OR REPLACE FUNCTION demo.looks(monster demo.monsters) RETURNS jsonb LANGUAGE sql AS $$
    SELECT jsonb_strip_nulls(jsonb_build_object(
        'glyph', glyph, 'size', size, 'label', CASE WHEN monster.is_alert THEN '❗' END,
        'bars', jsonb_build_array(jsonb_build_object('value', monster.hp, 'max', full_hp)),
        'actions', '[{"name": "attack", "repeat": true}]'::jsonb))
    FROM demo.kinds WHERE kind = monster.kind;
$$;

-- Waystone does the noticing and the chasing. It raises npc_caught for each blow.
CREATE OR REPLACE FUNCTION demo.spawn(in_world text, id text, of_kind text, at_x integer, at_y integer)
RETURNS void LANGUAGE sql AS $$
    INSERT INTO demo.monsters SELECT in_world, id, kind, at_x, at_y, full_hp FROM demo.kinds WHERE kind = of_kind
    ON CONFLICT (world, npc_id) DO UPDATE SET hp = excluded.hp, is_alert = false;
    SELECT waystone.spawn_npc(world, npc_id, x, y, jsonb_build_object(
        'display_name', initcap(kind), 'metadata', demo.looks(monsters), 'behavior', 'chase', 'reach', reach,
        'repeat_ms', 1500, 'notices', true, 'needs_sight', true, 'sight_range', 4, 'leash_range', 7))
    FROM demo.monsters JOIN demo.kinds USING (kind) WHERE world = in_world AND npc_id = id;
$$;

CREATE OR REPLACE FUNCTION demo.notice(event waystone.event) RETURNS void LANGUAGE sql AS $$
    UPDATE demo.monsters SET is_alert = (event.type = 'npc_noticed')
    WHERE world = event.world AND npc_id = event.data ->> 'npc_id' AND hp > 0
    RETURNING waystone.set_npc_metadata(world, npc_id, demo.looks(monsters));
$$;

CREATE OR REPLACE FUNCTION demo.strike(event waystone.event) RETURNS void LANGUAGE sql AS $$
    SELECT demo.change_hp(event.character_id, -damage)
    FROM demo.monsters JOIN demo.kinds USING (kind)
    WHERE world = event.world AND npc_id = event.data ->> 'npc_id' AND hp > 0;
$$;

-- For both "attack" and "shoot". Their definitions have seen to reach, sight and cooldown.
CREATE OR REPLACE FUNCTION demo.attack(event waystone.event) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    is_shot boolean := event.data ->> 'name' = 'shoot';
    blow integer := CASE WHEN is_shot THEN 4 WHEN demo.has(event.character_id, 'sword') THEN 5 ELSE 2 END;
    monster demo.monsters;
    breed demo.kinds;
BEGIN
    IF is_shot AND NOT demo.has(event.character_id, 'bow') THEN
        PERFORM waystone.refuse('not_enough', 'You need a bow.');
    END IF;
    UPDATE demo.monsters SET hp = greatest(hp - blow, 0)
    WHERE world = event.world AND npc_id = event.data #>> '{target,npc_id}' AND hp > 0
    RETURNING * INTO monster;
    IF NOT FOUND THEN
        PERFORM waystone.refuse('no_monster', 'That is nothing to fight.');
    END IF;
    SELECT * INTO breed FROM demo.kinds WHERE kind = monster.kind;

    IF monster.hp = 0 THEN
        PERFORM waystone.remove_npc(event.world, monster.npc_id), waystone.cancel_timer(event.world, monster.npc_id),
            demo.drop_loot(event.world, 'loot ' || event.event_id, (event.data ->> 'target_tile_x')::integer,
                (event.data ->> 'target_tile_y')::integer, breed.loot, breed.loot_count);
        IF event.world NOT LIKE 'dungeon %' THEN
            PERFORM waystone.set_timer(event.world, monster.npc_id, 15, jsonb_build_object('revive', monster.npc_id)),
                waystone.set_timer(event.world, 'rot ' || event.event_id, 600,
                    jsonb_build_object('rot', 'loot ' || event.event_id));
        END IF;
        RETURN jsonb_build_object('text', format('The %s is beaten.', monster.kind), 'hp', 0);
    END IF;

    PERFORM waystone.set_npc_metadata(event.world, monster.npc_id, demo.looks(monster)),
        waystone.set_npc_target(event.world, monster.npc_id, event.character_id),
        waystone.set_timer(event.world, monster.npc_id, 8, jsonb_build_object('calm', monster.npc_id));
    IF breed.flees AND monster.hp * 3 <= breed.full_hp THEN
        PERFORM waystone.steer_npc(event.world, monster.npc_id, settings => '{"behavior": "flee", "speed": 0.6}');
    END IF;
    RETURN jsonb_build_object('hp', monster.hp);
END
$$;

-- Mining and building -------------------------------------------------------------------------------------------------

-- With only_terrain, set_tiles changes a tile for just one of those who try at once.
CREATE OR REPLACE FUNCTION demo.mine(event waystone.event) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    x integer := event.data ->> 'target_tile_x';
    y integer := event.data ->> 'target_tile_y';
BEGIN
    IF x IS NULL THEN
        PERFORM waystone.refuse('no_target', 'Choose a rock or a wall.');
    ELSIF waystone.set_tiles(event.world, x, y, NULL, only_terrain => 'rock') = 1 THEN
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
    IF x IS NULL OR EXISTS (SELECT FROM waystone.props_near(event.world, x, y, 0)) OR EXISTS (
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
    IF event.data #>> '{target,npc_id}' IS DISTINCT FROM 'shopkeeper' THEN
        PERFORM waystone.refuse('no_target', 'Only the shopkeeper trades.');
    ELSIF ware.item = 'stone' THEN
        PERFORM demo.give(who, 'stone', -1), demo.give(who, 'gold', 2);
        RETURN 'You sell a stone.';
    ELSIF ware.price IS NULL OR ware.is_gear AND demo.has(who, ware.item) THEN
        PERFORM waystone.refuse('not_for_sale', 'You cannot buy that, or you have it already.');
    ELSIF ware.item = 'boots' THEN
        PERFORM waystone.set_movement(who, speed => 2);
    END IF;
    PERFORM demo.give(who, 'gold', -ware.price), demo.give(who, ware.item, 1);
    RETURN format('You buy the %s.', ware.item);
END
$$;

-- The dungeon ---------------------------------------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION demo.join(event waystone.event) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    UPDATE demo.players SET party = leader.party FROM demo.players leader
    WHERE players.character_id = event.character_id AND leader.character_id = event.data #>> '{target,character_id}';
    IF NOT FOUND THEN
        PERFORM waystone.refuse('no_target', 'Choose another player.');
    END IF;
    RETURN 'You join their party, and will go down the stairs together.';
END
$$;

-- Four rooms from west to east, at random heights, with a passage from each to the next.
CREATE OR REPLACE FUNCTION demo.dig_dungeon(name text, home text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    xs integer[] := '{4, 14, 24, 35}';
    ys integer[] := ARRAY[7] || ARRAY(SELECT 4 + floor(random() * 7)::integer FROM generate_series(2, 4));
    radii integer[] := ARRAY[2, 2 + random()::integer, 2 + random()::integer, 3];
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
        SELECT jsonb_build_object('tick_ms', 400, 'remove_after_seconds', 3,
            'exit_world', world, 'exit_tile_x', spawn_tile_x, 'exit_tile_y', spawn_tile_y)
        FROM waystone.worlds WHERE world = home
    )) THEN
        PERFORM waystone.place_prop(name, 'ladder', 2, 7, 'ladder', way_out),
            waystone.place_prop(name, 'far ladder', 38, ys[4], 'ladder', way_out),
            demo.spawn(name, 'bat 1', 'bat', xs[2], ys[2] - 1), demo.spawn(name, 'bat 2', 'bat', xs[2] + 1, ys[2] + 1),
            demo.spawn(name, 'skeleton', 'skeleton', xs[3] + 1, ys[3]), demo.spawn(name, 'ogre', 'ogre', xs[4], ys[4]);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION demo.descend(event waystone.event) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    own_party bigint := (SELECT party FROM demo.players WHERE character_id = event.character_id);
    dungeon text := 'dungeon ' || own_party;
BEGIN
    PERFORM demo.dig_dungeon(dungeon, event.world);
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
    END IF;
    RETURN CASE event.data #>> '{target,npc_id}'
        WHEN 'shopkeeper' THEN demo.wares('Boots make you twice as fast. Click a thing in your bag to use it.')
        WHEN 'villager' THEN '"The ogre lives down the stairs to the south. Hunt rats beyond the mud, and buy a sword."'
        WHEN 'farmer' THEN '"Mine rocks, and sell the stones or build with them. They say gold floats on the lake."'
        WHEN 'guard' THEN '"Wolves roam over the bridge, and worse haunts the ruin. Shoot them from afar."'
    END;
END
$$;

-- Timers --------------------------------------------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION demo.when_due(event waystone.event) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    job jsonb := event.data -> 'data';
BEGIN
    IF job ? 'heal' THEN
        PERFORM demo.change_hp(job ->> 'heal', 5);
    ELSIF job ? 'revive' THEN
        PERFORM demo.spawn(world, npc_id, kind, x, y)
        FROM demo.monsters WHERE world = event.world AND npc_id = job ->> 'revive' AND hp = 0;
    ELSIF job ? 'calm' THEN
        PERFORM waystone.steer_npc(world, npc_id, settings => '{"behavior": "chase", "speed": 1}'),
            waystone.set_npc_target(world, npc_id)
        FROM demo.monsters WHERE world = event.world AND npc_id = job ->> 'calm' AND hp > 0;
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

SELECT waystone.define_action('attack', 'demo.attack', cooldown_ms => 600),
       waystone.define_action('shoot', 'demo.attack', reach => 6, needs_sight => true, cooldown_ms => 900),
       waystone.define_action('mine', 'demo.mine', cooldown_ms => 500),
       waystone.define_action('build', 'demo.build', reach => 2),
       waystone.define_action('drink', 'demo.drink', cooldown_ms => 2000),
       waystone.define_action('join', 'demo.join', reach => 8);
SELECT waystone.define_action(name, 'demo.' || name) FROM unnest('{use, take, trade, row}'::text[]) name;
SELECT waystone.on_event('present', 'demo.welcome'), waystone.on_event('timer', 'demo.when_due'),
       waystone.on_event('npc_noticed', 'demo.notice'), waystone.on_event('npc_lost', 'demo.notice'),
       waystone.on_event('npc_caught', 'demo.strike');

CREATE OR REPLACE FUNCTION demo.furnish(village text) RETURNS void LANGUAGE sql AS $$
    SELECT waystone.set_tiles(village, x, y, terrain, width, height, instead_of) FROM (VALUES
        ('rock', 22, 38, 3, 2, 'open'), ('rock', 36, 38, 2, 1, 'open'),
        ('mud', 41, 38, 4, 4, 'open'), ('mud', 42, 37, 5, 1, 'open'),
        ('water', 51, 33, 6, 13, 'solid'), ('water', 46, 46, 19, 4, 'solid'), ('water', 44, 50, 9, 7, 'solid'),
        ('water', 63, 50, 12, 7, 'solid'), ('water', 53, 56, 10, 1, 'solid'), ('water', 46, 57, 29, 3, 'solid')
    ) patches (terrain, x, y, width, height, instead_of);
    SELECT demo.spawn(village, kind || ' ' || x || ',' || y, kind, x, y) FROM (VALUES
        ('rat', 44, 43), ('rat', 48, 41), ('rat', 47, 44), ('rat', 48, 37), ('rat', 35, 50), ('rat', 38, 52),
        ('wolf', 59, 38), ('wolf', 67, 38), ('wolf', 68, 44), ('skeleton', 81, 44)
    ) lairs (kind, x, y);
    SELECT waystone.place_prop(village, 'stairs', 29, 39, 'stairs', '{"glyph": "🕳️", "label": "Dungeon", "actions": ["use"]}'),
        demo.drop_loot(village, 'treasure', 49, 52, 'gold', 30);
    SELECT demo.enrol(character_id) FROM waystone.characters WHERE world = village;
$$;

SELECT demo.furnish(world) FROM waystone.worlds
WHERE world IN ('demo', 'demo-free') AND world NOT IN (SELECT world FROM demo.monsters);
