-- A game's own keys, views and grants on the first release's relations. record.py runs this as the schema's owner.

SELECT waystone.grant_game_role('first_game'), waystone.grant_reader_role('first_reader');

CREATE SCHEMA game;
GRANT USAGE ON SCHEMA game TO first_game, first_designer;

-- The cascades would silently empty these tables if a migration deleted our rows and put them back.
CREATE TABLE game.purses (character_id text REFERENCES waystone.characters, coins integer);
CREATE TABLE game.weather (world text REFERENCES waystone.worlds ON DELETE CASCADE, sky text);
CREATE TABLE game.music (world text, map_id text, FOREIGN KEY (world, map_id) REFERENCES waystone.maps ON DELETE CASCADE);
CREATE TABLE game.loot (world text, name text, FOREIGN KEY (world, name) REFERENCES waystone.objects ON DELETE CASCADE);
CREATE TABLE game.shops (world text, npc_id text, FOREIGN KEY (world, npc_id) REFERENCES waystone.npcs ON DELETE CASCADE);

INSERT INTO game.purses SELECT character_id, 10 FROM waystone.characters;
INSERT INTO game.weather SELECT world, 'rain' FROM waystone.worlds;
INSERT INTO game.music SELECT world, map_id FROM waystone.maps;
INSERT INTO game.loot SELECT world, name FROM waystone.objects;
INSERT INTO game.shops SELECT world, npc_id FROM waystone.npcs;

-- Games write SELECT *, which ties a view to every column, documented or not.
CREATE VIEW game.characters AS SELECT * FROM waystone.characters JOIN game.purses USING (character_id);
CREATE VIEW game.worlds AS SELECT * FROM waystone.worlds JOIN game.weather USING (world);
CREATE VIEW game.maps AS SELECT * FROM waystone.maps JOIN game.music USING (world, map_id);
CREATE VIEW game.objects AS SELECT * FROM waystone.objects JOIN game.loot USING (world, name);
CREATE VIEW game.npcs AS SELECT * FROM waystone.npcs JOIN game.shops USING (world, npc_id);
CREATE VIEW game.map_presence AS SELECT * FROM waystone.map_presence;
CREATE VIEW game.steps AS SELECT * FROM waystone.steps;
CREATE VIEW game.events AS SELECT * FROM waystone.events;
CREATE VIEW game.gates AS SELECT * FROM waystone.gates;
CREATE VIEW game.character_access AS SELECT * FROM waystone.character_access;
CREATE VIEW game.consumers AS SELECT * FROM waystone.consumers;
CREATE VIEW game.streams AS SELECT * FROM waystone.streams;
CREATE VIEW game.world_owners AS SELECT * FROM waystone.world_owners;
CREATE VIEW game.near_the_chest AS SELECT character_id, distance FROM waystone.characters_near('main', 60, 2, 1);

GRANT SELECT, INSERT ON ALL TABLES IN SCHEMA game TO first_game;

GRANT USAGE ON SCHEMA waystone TO first_designer;
GRANT SELECT ON waystone.worlds, waystone.maps, waystone.objects, waystone.npcs TO first_designer;
GRANT SELECT (character_id, world_tile_x), REFERENCES (character_id) ON waystone.characters TO first_designer;
GRANT UPDATE (tick_ms) ON waystone.worlds TO first_designer;
GRANT EXECUTE ON FUNCTION waystone.is_open, waystone.teleport TO first_designer;
