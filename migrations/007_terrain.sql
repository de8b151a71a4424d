CREATE TABLE waystone.terrains (
    terrain text PRIMARY KEY,
    solid boolean NOT NULL,
    cost integer NOT NULL,
    blocks_sight boolean NOT NULL,
    symbol text CONSTRAINT symbol_means_one_terrain UNIQUE,
    metadata jsonb NOT NULL DEFAULT '{}'
);
INSERT INTO waystone.terrains (terrain, solid, cost, blocks_sight, symbol)
VALUES ('open', false, 1, false, '.'), ('solid', true, 1, true, '#');
COMMENT ON TABLE waystone.terrains IS 'What a tile can be, in every world.';
COMMENT ON COLUMN waystone.terrains.symbol IS 'Its character in a grid given to create_world.';

CREATE TABLE waystone.movements (
    movement text PRIMARY KEY,
    costs jsonb NOT NULL DEFAULT '{}',
    blocks boolean NOT NULL DEFAULT true
);
INSERT INTO waystone.movements (movement) VALUES ('walk');
COMMENT ON TABLE waystone.movements IS 'The ways in which characters and NPCs can move, in every world.';
COMMENT ON COLUMN waystone.movements.costs IS 'Overrides the costs of these terrains; null cannot be entered.';

ALTER TABLE waystone.characters
    ADD movement text NOT NULL DEFAULT 'walk',
    ADD speed double precision NOT NULL DEFAULT 1;
ALTER TABLE waystone.characters
    ALTER movement SET STATISTICS 10,
    ALTER speed SET STATISTICS 10;

-- No tick writes or locks the two tables below, so a game's transaction may hold their rows as long as it likes.
CREATE TABLE waystone.changed_tiles (
    world text NOT NULL REFERENCES waystone.worlds ON DELETE CASCADE,
    world_tile_x integer NOT NULL,
    world_tile_y integer NOT NULL,
    terrain text NOT NULL,
    PRIMARY KEY (world, world_tile_y, world_tile_x)
);
COMMENT ON TABLE waystone.changed_tiles IS 'The tiles whose terrain differs from the catalog''s.';

CREATE TABLE waystone.props (
    world text NOT NULL REFERENCES waystone.worlds ON DELETE CASCADE,
    prop_id text NOT NULL,
    world_tile_x integer NOT NULL,
    world_tile_y integer NOT NULL,
    type text NOT NULL DEFAULT '',
    metadata jsonb NOT NULL DEFAULT '{}',
    triggers boolean NOT NULL DEFAULT false,
    PRIMARY KEY (world, prop_id)
);
-- With a collation of its own, this index and the primary key are never mistaken for each other by a plan that was
-- made while the table was empty.
CREATE INDEX props_by_tile ON waystone.props (world COLLATE "C", world_tile_y, world_tile_x);
COMMENT ON TABLE waystone.props IS 'Things that the game put on tiles, which everyone in view gets.';
COMMENT ON COLUMN waystone.props.triggers IS 'Whether a character''s step onto it raises prop_entered.';
