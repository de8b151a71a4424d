-- What servers call to own a world. None of it is for game code.

-- A server also holds an advisory lock on its id, so that one whose process died is gone at once.
CREATE OR REPLACE VIEW waystone.live_servers AS
SELECT server_id, url, worlds
FROM waystone.servers
WHERE expires_at > statement_timestamp()
    AND migrations = (SELECT v.migrations FROM waystone.schema_version AS v)
    AND server_id IN (
        SELECT classid::bigint << 32 | objid::bigint
        FROM pg_catalog.pg_locks
        WHERE locktype = 'advisory' AND objsubid = 1 AND granted
    );
COMMENT ON VIEW waystone.live_servers IS 'The servers that are running, unless a migration has fenced them.';

CREATE OR REPLACE VIEW waystone.world_owners AS
SELECT world, server_id, url
FROM waystone.world_clocks
JOIN waystone.live_servers USING (server_id);
COMMENT ON VIEW waystone.world_owners IS 'The worlds that are being served, and where.';

-- Part of every migration: the servers that were running can commit no more, and their worlds are free.
CREATE OR REPLACE FUNCTION waystone.fence_servers() RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    UPDATE waystone.world_clocks SET server_id = NULL, epoch = epoch + 1 WHERE server_id IS NOT NULL;
    SELECT waystone.notify_servers(@NOTICE_WORLDS@);
$$;

-- Raises the epochs, and only then reads the ticks: no commit that was under way can land after that.
-- Returns the worlds' clocks, unchanged where one is another server's or, with only_if_mine, no longer this one's.
CREATE OR REPLACE FUNCTION waystone.claim_worlds(
    world_names text[], claimant bigint, only_if_mine boolean, known_migrations integer
) RETURNS SETOF waystone.world_clocks
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    live bigint[] := ARRAY(SELECT server_id FROM waystone.live_servers WHERE NOT only_if_mine);
    wanted text[];
    owners bigint[];
    world_nos integer[];
BEGIN
    SELECT array_agg(k.world), array_agg(k.server_id), array_agg(w.world_no ORDER BY w.world_no)
    INTO wanted, owners, world_nos
    FROM waystone.world_clocks AS k
    JOIN waystone.worlds AS w USING (world)
    WHERE k.world = ANY (world_names)
        AND (k.server_id = claimant OR (NOT only_if_mine AND (k.server_id = ANY (live)) IS NOT TRUE));
    -- A server that froze or was cut off in mid-tick would hold its locks for ever.
    BEGIN
        IF EXISTS (SELECT FROM unnest(world_nos) AS no WHERE NOT pg_try_advisory_xact_lock(@LOCK_CLASS@, no)) THEN
            PERFORM pg_terminate_backend(pid)
            FROM pg_locks
            WHERE locktype = 'advisory' AND classid = @LOCK_CLASS@ AND objid = ANY (world_nos) AND objsubid = 2
                AND granted AND pid <> pg_backend_pid()
                AND database = (SELECT oid FROM pg_database WHERE datname = current_database());
        END IF;
    EXCEPTION WHEN insufficient_privilege THEN
        NULL; -- Another role's: all we can do is wait.
    END;
    PERFORM pg_advisory_xact_lock(@LOCK_CLASS@, no) FROM unnest(world_nos) AS no;
    UPDATE waystone.world_clocks AS k
    SET server_id = claimant, epoch = epoch + 1, awake = true
    FROM unnest(wanted, owners) AS seen (world, owner)
    WHERE k.world = seen.world AND k.server_id IS NOT DISTINCT FROM seen.owner;
    -- The lock makes a migration either precede this claim, or fence it.
    IF known_migrations <> (SELECT migrations FROM waystone.schema_version FOR SHARE) THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE =
            'the database was upgraded; replace this server with a newer one';
    END IF;
    RETURN QUERY SELECT * FROM waystone.world_clocks WHERE world = ANY (world_names);
END
$$;

-- Nobody needs to hear of a created world that fell asleep.
CREATE OR REPLACE FUNCTION waystone.release_worlds(world_names text[], asleep boolean[], claimant bigint)
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM set_config('lock_timeout', '500ms', true);
    UPDATE waystone.world_clocks AS k
    SET server_id = NULL, awake = NOT u.is_asleep
    FROM unnest(world_names, asleep) AS u (world, is_asleep)
    WHERE k.world = u.world AND k.server_id = claimant;
    PERFORM waystone.notify_servers(@NOTICE_WORLDS@)
    WHERE false = ANY (asleep) OR EXISTS (SELECT FROM waystone.worlds WHERE world = ANY (world_names) AND created IS NOT TRUE);
END
$$;

-- The first statement of every commit. Locks the worlds' advisory keys, then their clocks.
CREATE OR REPLACE FUNCTION waystone.advance_ticks(
    claimant bigint, lock_timeout_ms integer, world_names text[], world_nos integer[], epochs bigint[],
    old_ticks bigint[], old_commit_nos bigint[], new_ticks bigint[], highest_revisions bigint[],
    placed_versions bigint[], are_empty boolean[]
) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    unused text := set_config('lock_timeout', lock_timeout_ms::text, true);
    advanced integer;
BEGIN
    UPDATE waystone.world_clocks AS k
    SET tick = u.new_tick, commit_no = k.commit_no + 1, highest_revision = u.highest_revision,
        placed_version = u.placed_version, committed_by = claimant, shared_since = NULL,
        empty_since = CASE WHEN u.is_empty THEN coalesce(k.empty_since, now()) END
    FROM (
        SELECT given.*, pg_advisory_xact_lock_shared(@LOCK_CLASS@, given.world_no)
        FROM unnest(world_names, world_nos, epochs, old_ticks, old_commit_nos, new_ticks, highest_revisions,
                    placed_versions, are_empty)
            AS given (world, world_no, epoch, old_tick, old_commit_no, new_tick, highest_revision, placed_version, is_empty)
    ) AS u
    WHERE k.world = u.world AND k.server_id = claimant
        AND (k.epoch, k.tick, k.commit_no) = (u.epoch, u.old_tick, u.old_commit_no);
    GET DIAGNOSTICS advanced = ROW_COUNT;
    IF advanced < cardinality(world_names) THEN
        RAISE SQLSTATE @STATE_FENCED@ USING MESSAGE = 'the world''s epoch or tick is not what this server last committed';
    END IF;
END
$$;

-- The first statement on a heavy tick's other connections. A claim ends those too, since they share the key.
CREATE OR REPLACE FUNCTION waystone.join_tick(world_name text, claimant bigint, own_epoch bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM set_config('lock_timeout', '500ms', true);
    PERFORM pg_advisory_xact_lock_shared(@LOCK_CLASS@, world_no) FROM waystone.worlds WHERE world = world_name;
    PERFORM FROM waystone.world_clocks WHERE world = world_name AND server_id = claimant AND epoch = own_epoch;
    IF NOT FOUND THEN
        RAISE SQLSTATE @STATE_FENCED@ USING MESSAGE = 'the world''s epoch is not what this server last committed';
    END IF;
END
$$;

-- A heavy tick commits its history before some of its rows, so a fault in between leaves those a step behind.
-- Brings them up to it, after join_tick. Returns false if retention has taken that history.
CREATE OR REPLACE FUNCTION waystone.finish_shared_tick(world_name text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    clock waystone.world_clocks := (SELECT stored FROM waystone.world_clocks AS stored WHERE world = world_name);
BEGIN
    -- A batch of one is a new character's spawn.
    PERFORM FROM waystone.step_batches
    WHERE world = world_name AND committed_at >= clock.shared_since AND tick = clock.tick AND cardinality(details) > 1
    LIMIT 1;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    UPDATE waystone.world_clocks SET shared_since = NULL WHERE world = world_name;
    UPDATE waystone.characters AS c
    SET world_tile_x = s.x, world_tile_y = s.y, local_tile_x = local_tile_x + s.dx, local_tile_y = local_tile_y + s.dy,
        facing = CASE WHEN s.dx > 0 THEN 'east' WHEN s.dx < 0 THEN 'west' WHEN s.dy > 0 THEN 'south' ELSE 'north' END
    FROM (
        SELECT character_no, min(x) AS x, min(y) AS y, min(dx) AS dx, min(dy) AS dy
        FROM waystone.step_rows
        WHERE world = world_name AND committed_at >= clock.shared_since AND tick = clock.tick
        GROUP BY character_no
        HAVING count(*) = 1 AND min(flags) = @STEP_WALKED@
    ) AS s
    WHERE c.character_no = s.character_no AND c.world = world_name
        AND c.world_tile_x = s.x - s.dx AND c.world_tile_y = s.y - s.dy;
    RETURN true;
END
$$;

CREATE OR REPLACE VIEW waystone.open_history_parts AS
SELECT history, part
FROM waystone.history_parts
WHERE opened_at IS NOT NULL AND closed_at IS NULL;
COMMENT ON VIEW waystone.open_history_parts IS 'Internal: where new history goes.';

-- A tick's distance along an axis, in thousandths of a pixel: walking, diagonally, running, and both.
CREATE OR REPLACE FUNCTION waystone.motion_steps(settings waystone.worlds) RETURNS bigint[]
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT array_agg(round(settings.speed_px * settings.tick_ms * factor)::bigint ORDER BY kind)
    FROM unnest(ARRAY[1, 0.7071, settings.run_factor, settings.run_factor * 0.7071]) WITH ORDINALITY AS _ (factor, kind)
$$;
