-- Housekeeping, on a connection of its own. It gives up on a lock quickly, and comes back later.

-- What a deletion that raised this error ends with. Null if the game did not refuse it, and it may work later.
CREATE OR REPLACE FUNCTION waystone.outcome_of_refusal(code text, message text) RETURNS jsonb
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE
        WHEN code IN ('23503', '23001') THEN jsonb_build_object('outcome', 'referenced')
        WHEN code <> '55P03' AND left(code, 2) NOT IN ('08', '40', '53', '57', '58', 'XX')
        THEN jsonb_build_object('outcome', 'refused', 'reason', left(message, 1000))
    END
$$;

-- A trigger that returns null refuses a deletion too, but raises no error.
CREATE OR REPLACE FUNCTION waystone.require_deleted(was_deleted boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT was_deleted THEN
        RAISE triggered_action_exception USING MESSAGE = 'a trigger skipped the deletion';
    END IF;
END
$$;

-- Deletes the rows of characters that a tick took out of play, and queues each outcome for its world.
-- Returns whether more may be waiting.
CREATE OR REPLACE FUNCTION waystone.finish_deletions() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '100ms' AS $$
DECLARE
    batch constant integer := 50; -- Each takes a subtransaction, and more than 64 slow every snapshot.
    deletion record;
    outcome jsonb;
    finished integer := 0;
BEGIN
    FOR deletion IN
        SELECT d.character_no, d.command_id, d.world, c.character_id, c.world_tile_x, c.world_tile_y
        FROM waystone.deletions AS d
        JOIN waystone.characters AS c USING (character_no)
        LIMIT batch
        FOR UPDATE SKIP LOCKED
    LOOP
        BEGIN
            DELETE FROM waystone.characters WHERE character_no = deletion.character_no;
            PERFORM waystone.require_deleted(FOUND);
            SET CONSTRAINTS ALL IMMEDIATE;
            DELETE FROM waystone.gate_access WHERE character_no = deletion.character_no;
            PERFORM waystone.forget_character(deletion.character_no);
            PERFORM waystone.end_token(deletion.character_no, 'token_revoked');
            INSERT INTO waystone.deleted_characters (character_no, character_id, world, world_tile_x, world_tile_y)
            VALUES (deletion.character_no, deletion.character_id, deletion.world, deletion.world_tile_x,
                    deletion.world_tile_y);
            outcome := '{"outcome": "done"}';
        EXCEPTION WHEN OTHERS THEN
            outcome := waystone.outcome_of_refusal(SQLSTATE, SQLERRM);
            CONTINUE WHEN outcome IS NULL;
            -- Its clients are admitted afresh, which brings it back into play. A game that refuses has adopted a guest.
            PERFORM waystone.notify_servers(@NOTICE_TOKEN_ENDED@, token_no::text)
            FROM waystone.tokens
            WHERE character_no = deletion.character_no AND ended IS NULL;
            UPDATE waystone.characters SET guest = false WHERE character_no = deletion.character_no AND guest;
        END;
        DELETE FROM waystone.deletions WHERE character_no = deletion.character_no;
        INSERT INTO waystone.commands (world, kind, arguments)
        VALUES (deletion.world, 'report', outcome || jsonb_build_object(
            'command_id', deletion.command_id, 'character_id', deletion.character_id));
        PERFORM waystone.notify_servers(@NOTICE_COMMANDS@, deletion.world);
        finished := finished + 1;
    END LOOP;
    RETURN finished = batch;
END
$$;

-- Forgets what has aged: tokens well after they stopped working, and guests who can no longer log in.
CREATE OR REPLACE FUNCTION waystone.forget_aged(token_lifetime interval, step_retention interval) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '100ms' AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock(@LOCK_CLASS@, @LOCK_EXPIRY@) THEN
        RETURN;
    END IF;
    PERFORM waystone.delete_character(character_id)
    FROM (
        SELECT character_id
        FROM waystone.characters AS c
        WHERE guest AND NOT present
            AND NOT EXISTS (SELECT FROM waystone.tokens AS t
                            WHERE t.character_no = c.character_no AND ended IS NULL AND used_at > now() - token_lifetime)
            AND NOT EXISTS (SELECT FROM waystone.deletions AS d WHERE d.character_no = c.character_no)
            AND NOT EXISTS (SELECT FROM waystone.commands AS k WHERE k.character_no = c.character_no)
        LIMIT 10000
    ) AS gone;
    DELETE FROM waystone.tokens
    WHERE token_no IN (
        SELECT token_no FROM waystone.tokens
        WHERE used_at < now() - 2 * token_lifetime - interval '1 minute'
        LIMIT 100000
        FOR UPDATE SKIP LOCKED);
    DELETE FROM waystone.deleted_characters WHERE deleted_at < now() - 2 * step_retention - interval '1 minute';
    DELETE FROM waystone.servers WHERE expires_at < now() - interval '1 hour';
END
$$;

-- Deletes the catalogs that no world uses any more. One that create_world holds is looked at again later.
CREATE OR REPLACE FUNCTION waystone.drop_unused_catalogs() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '100ms' SET enable_seqscan = off SET jit = off
AS $$
DECLARE
    released record;
    finished integer := 0;
BEGIN
    FOR released IN SELECT * FROM waystone.released_catalogs ORDER BY release_no LIMIT 500 FOR UPDATE SKIP LOCKED LOOP
        IF NOT EXISTS (SELECT FROM waystone.worlds WHERE catalog_id = released.catalog_id) THEN
            PERFORM FROM waystone.catalogs WHERE catalog_id = released.catalog_id FOR UPDATE SKIP LOCKED;
            CONTINUE WHEN NOT FOUND AND EXISTS (SELECT FROM waystone.catalogs WHERE catalog_id = released.catalog_id);
            DELETE FROM waystone.catalogs
            WHERE catalog_id = released.catalog_id
                AND NOT EXISTS (SELECT FROM waystone.worlds WHERE catalog_id = released.catalog_id);
        END IF;
        DELETE FROM waystone.released_catalogs WHERE release_no = released.release_no;
        finished := finished + 1;
        IF clock_timestamp() > now() + interval '0.5 seconds' THEN
            RETURN true;
        END IF;
    END LOOP;
    RETURN finished = 500;
END
$$;
