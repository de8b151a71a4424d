-- A tick locks its clock first, so this does too.
ALTER TABLE waystone.world_clocks ADD commit_no bigint NOT NULL DEFAULT 0;
COMMENT ON COLUMN waystone.world_clocks.commit_no IS 'Counts the world''s commits, of which a tick may have several.';

ALTER TABLE waystone.servers ADD migrations integer NOT NULL DEFAULT 2;
COMMENT ON COLUMN waystone.servers.migrations IS 'How many the server knows. It is fenced once there are more.';

-- A world finds its commands by index, so that another's backlog costs it nothing.
UPDATE waystone.commands AS k
SET world = c.world
FROM waystone.characters AS c
WHERE c.character_no = k.character_no AND c.world <> k.world;
CREATE INDEX commands_by_world ON waystone.commands (world, transaction_id, command_id);
-- An index with a condition costs every command more than one without, since each INSERT prepares the condition anew.
DROP INDEX waystone.commands_that_teleport;
CREATE INDEX commands_by_character ON waystone.commands (character_no, kind, command_id);
CREATE INDEX commands_that_arrive ON waystone.commands (world, command_id) WHERE kind = 'arrive';

CREATE TABLE waystone.definitions_version (
    is_the_row boolean PRIMARY KEY DEFAULT true CONSTRAINT definitions_have_one_version CHECK (is_the_row),
    version bigint NOT NULL
);
INSERT INTO waystone.definitions_version (version) VALUES (1);
COMMENT ON TABLE waystone.definitions_version IS 'Internal: rises when an action, a terrain or a movement is defined.';

-- See sql/notices.sql. A crash may empty both, since servers also look for their work without being told.
CREATE UNLOGGED TABLE waystone.notices_to_relay (payload text NOT NULL) WITH (vacuum_truncate = false);
COMMENT ON TABLE waystone.notices_to_relay IS 'Internal: notifications that a server is to send for their senders.';
CREATE UNLOGGED SEQUENCE waystone.relay_deadline;
COMMENT ON SEQUENCE waystone.relay_deadline IS 'Internal: until when a server relays notifications, in Unix milliseconds.';

DROP FUNCTION IF EXISTS waystone.take_stream_news;
