-- The actions, terrains and movements, in the form that src/sim/definitions.h reads.
CREATE OR REPLACE FUNCTION waystone.definitions_for_simulation() RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN json_build_object(
        'version', (SELECT version FROM waystone.definitions_version),
        'actions', (
            SELECT json_object_agg(name, json_build_object(
                'reach', reach, 'needs_sight', needs_sight, 'cooldown_ms', cooldown_ms,
                'has_handler', handler IS NOT NULL, 'target', target))
            FROM waystone.actions),
        'terrains', (
            SELECT json_object_agg(terrain, json_build_object(
                'solid', solid, 'cost', cost, 'blocks_sight', blocks_sight) ORDER BY terrain)
            FROM waystone.terrains),
        'movements', (
            SELECT json_object_agg(movement, json_build_object('costs', costs, 'blocks', blocks) ORDER BY movement)
            FROM waystone.movements));
END
$$;
