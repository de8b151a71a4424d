-- What a server of the first release calls to claim a world and to commit. From these answers it learns that its
-- worlds are another's, and sends its clients there.

CREATE OR REPLACE FUNCTION waystone.claim_world(world_name text, claimant bigint, only_if_mine boolean)
RETURNS SETOF waystone.world_clocks
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM waystone.world_clocks WHERE world = world_name AND server_id IS DISTINCT FROM claimant
$$;

CREATE OR REPLACE FUNCTION waystone.advance_tick(
    world_name text, lock_no integer, claimant bigint, own_epoch bigint, previous_tick bigint, new_tick bigint,
    new_highest_revision bigint, new_placed_version bigint
) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE SQLSTATE @STATE_FENCED@ USING MESSAGE = 'the database was upgraded; replace this server with a newer one';
END
$$;

CREATE OR REPLACE FUNCTION waystone.finish_commands(world_name text, command_ids bigint[], accepted boolean[])
RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS '';

CREATE OR REPLACE FUNCTION waystone.transfer_character(traveller_no bigint, world_name text, landing jsonb)
RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS '';
