-- Creating characters and logging them in. Unlike commands, these take effect in the caller's own transaction.

-- False if another transaction created the character first.
CREATE OR REPLACE FUNCTION waystone.insert_character(
    character_id text, display_name text, guest boolean, map waystone.maps, x integer, y integer
) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    -- Only a superuser may put this setting in a function's SET clause.
    was_writer text := current_setting('waystone.writer', true);
    home waystone.worlds := waystone.lock_world(map.world);
    new_character_no bigint;
BEGIN
    PERFORM set_config('waystone.writer', 'on', true);
    INSERT INTO waystone.characters AS c
        (character_id, world, display_name, guest, map_id, local_tile_x, local_tile_y, world_tile_x, world_tile_y)
    VALUES (character_id, map.world, display_name, guest, map.map_id, x - map.origin_x, y - map.origin_y, x, y)
    ON CONFLICT DO NOTHING
    RETURNING c.character_no INTO new_character_no;
    PERFORM set_config('waystone.writer', coalesce(was_writer, ''), true);
    IF new_character_no IS NULL THEN
        RETURN false;
    END IF;

    INSERT INTO waystone.step_batches (part, world, tick, committed_at, character_nos, tiles, details)
    VALUES (
        (SELECT p.part FROM waystone.open_history_parts p WHERE p.history = 'step_batches'),
        map.world,
        coalesce((SELECT k.tick FROM waystone.world_clocks k WHERE k.world = map.world), 0),
        clock_timestamp(),
        ARRAY[new_character_no],
        ARRAY[(x::bigint << 32) | (y & 4294967295)],
        ARRAY(SELECT (m.map_no::bigint << @STEP_MAP_SHIFT@) | @STEP_SPAWNED@ FROM waystone.catalog_maps m
              WHERE m.catalog_id = home.catalog_id AND m.map_id = map.map_id));
    RETURN true;
END
$$;

CREATE OR REPLACE FUNCTION waystone.default_world() RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    first_world text := (SELECT world FROM waystone.worlds WHERE NOT created ORDER BY world_no LIMIT 1);
BEGIN
    IF first_world IS NULL THEN
        RAISE no_data_found USING MESSAGE = 'there is no world yet; run "waystone import FILE --world NAME"';
    END IF;
    RETURN first_world;
END
$$;

CREATE OR REPLACE FUNCTION waystone.create_character(
    character_id text,
    world text DEFAULT NULL,
    world_tile_x integer DEFAULT NULL,
    world_tile_y integer DEFAULT NULL,
    display_name text DEFAULT NULL
) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
DECLARE
    new_id text := waystone.require_name('character_id', character_id);
    new_name text := waystone.require_name('display_name', coalesce(display_name, character_id));
    home waystone.worlds := waystone.find_world(coalesce(world, waystone.default_world()));
    x integer := coalesce(world_tile_x, home.spawn_tile_x);
    y integer := coalesce(world_tile_y, home.spawn_tile_y);
    being_deleted boolean;
BEGIN
    IF (world_tile_x IS NULL) <> (world_tile_y IS NULL) THEN
        RAISE null_value_not_allowed USING MESSAGE = 'give both world_tile_x and world_tile_y, or neither';
    END IF;
    SELECT EXISTS (SELECT FROM waystone.deletions d WHERE d.character_no = c.character_no) INTO being_deleted
    FROM waystone.characters c
    WHERE c.character_id = new_id;
    IF being_deleted THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format(
            'could not create character %s: one of that id is being deleted; try again in a moment',
            waystone.quoted(new_id));
    ELSIF FOUND THEN
        RETURN false;
    END IF;
    RETURN waystone.insert_character(new_id, new_name, false, waystone.find_open_tile(home.world, x, y), x, y);
END
$$;
COMMENT ON FUNCTION waystone.create_character IS
    'Creates a character at a tile, or at the spawn. False if it exists already, and then it stays as it is.';

-- Locks the character's live token, which no tick touches.
CREATE OR REPLACE FUNCTION waystone.end_token(character_no bigint, reason text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
DECLARE
    ended_token_no bigint;
BEGIN
    UPDATE waystone.tokens t
    SET ended = reason
    WHERE t.character_no = end_token.character_no AND t.ended IS NULL
    RETURNING t.token_no INTO ended_token_no;
    IF FOUND THEN
        PERFORM waystone.notify_servers(@NOTICE_TOKEN_ENDED@, ended_token_no::text);
    END IF;
    RETURN ended_token_no IS NOT NULL;
END
$$;

CREATE OR REPLACE FUNCTION waystone.replace_token(character_no bigint, token_hash bytea) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_column
BEGIN
    -- A second turn is needed when another login commits a token between the two statements.
    LOOP
        PERFORM waystone.end_token(character_no, 'token_replaced');
        INSERT INTO waystone.tokens (character_no, token_hash)
        VALUES (replace_token.character_no, replace_token.token_hash)
        ON CONFLICT (character_no) WHERE ended IS NULL DO NOTHING;
        EXIT WHEN FOUND;
    END LOOP;
END
$$;

CREATE OR REPLACE FUNCTION waystone.issue_token(character_id text) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    holder waystone.living_characters := waystone.find_character(character_id, 'issue a token for');
    -- Random UUIDs are the one strong source that needs no extension: 244 bits in these two.
    secret bytea := uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid());
    token text := translate(encode(secret, 'base64'), '+/=', '-_');
BEGIN
    PERFORM waystone.replace_token(holder.character_no, sha256(convert_to(token, 'UTF8')));
    RETURN token;
END
$$;
COMMENT ON FUNCTION waystone.issue_token IS 'A new token for a character''s client. Ends the earlier one.';

CREATE OR REPLACE FUNCTION waystone.revoke_token(character_id text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.end_token(
        (waystone.find_character(character_id, 'revoke the token of')).character_no, 'token_revoked');
END
$$;
COMMENT ON FUNCTION waystone.revoke_token IS 'Ends a character''s token, polls and sockets. False if it had no token.';

-- Returns the guest's id.
CREATE OR REPLACE FUNCTION waystone.create_guest(world text, display_name text) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    first_world text := waystone.default_world();
    suffix text := left(encode(sha256(uuid_send(gen_random_uuid())), 'hex'), 20);
    new_name text := waystone.require_name('display_name', coalesce(display_name, 'Guest ' || left(suffix, 4)));
    home waystone.worlds;
BEGIN
    SELECT w.* INTO home
    FROM (
        SELECT * FROM waystone.worlds named WHERE named.world = create_guest.world
        UNION ALL
        SELECT * FROM waystone.worlds WHERE NOT created AND create_guest.world IS NULL
    ) w
    WHERE coalesce(w.guests, w.world = first_world)
    ORDER BY w.world_no
    LIMIT 1;
    IF NOT FOUND THEN
        RAISE insufficient_privilege USING MESSAGE = format(
            'world %s is not open to guests',
            waystone.quoted((waystone.find_world(coalesce(world, first_world))).world));
    END IF;
    IF NOT waystone.insert_character(
        'guest-' || suffix, new_name, true,
        waystone.find_open_tile(home.world, home.spawn_tile_x, home.spawn_tile_y), home.spawn_tile_x, home.spawn_tile_y
    ) THEN
        RAISE unique_violation USING MESSAGE = 'could not create a guest: its random id is taken; try again';
    END IF;
    RETURN 'guest-' || suffix;
END
$$;

-- Logins share a few connections, so one must not wait long for a game transaction that holds its character's token.
CREATE OR REPLACE FUNCTION waystone.login(request jsonb, token_hash bytea, as_guest boolean) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '1s'
AS $$
DECLARE
    body jsonb := waystone.read_json('the body', request, 'object');
    character_id text := waystone.read_text('character_id', body -> 'character_id');
    world text := waystone.read_text('world', body -> 'world');
    display_name text := waystone.read_text('display_name', body -> 'display_name');
    x integer := waystone.read_integer('world_tile_x', body -> 'world_tile_x');
    y integer := waystone.read_integer('world_tile_y', body -> 'world_tile_y');
    player waystone.living_characters;
BEGIN
    IF NOT as_guest THEN
        PERFORM waystone.create_character(character_id, world, x, y, display_name);
    ELSIF num_nonnulls(character_id, x, y) = 0 THEN
        character_id := waystone.create_guest(world, display_name);
    ELSE
        RAISE insufficient_privilege USING MESSAGE =
            'a guest cannot choose character_id, world_tile_x or world_tile_y; that needs the admin key';
    END IF;
    player := waystone.find_character(character_id, 'log in');
    IF display_name <> player.display_name THEN
        PERFORM waystone.set_display_name(character_id, display_name);
    END IF;
    PERFORM waystone.replace_token(player.character_no, token_hash);
    RETURN jsonb_build_object('character_id', character_id, 'world', player.world, 'character_no', player.character_no);
END
$$;
COMMENT ON FUNCTION waystone.login IS 'Internal: POST /v1/login.';

-- What goes with a deleted character's row.
CREATE OR REPLACE FUNCTION waystone.forget_character(deleted_no bigint) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp
AS $$
    DELETE FROM waystone.private_values WHERE character_no = deleted_no;
    DELETE FROM waystone.cooldowns WHERE character_no = deleted_no;
    DELETE FROM waystone.bans WHERE character_no = deleted_no;
$$;
