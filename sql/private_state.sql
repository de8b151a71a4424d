-- What only one character's clients know.

CREATE OR REPLACE VIEW waystone.private_states AS
SELECT c.character_id, v.key, v.value
FROM waystone.private_values v
JOIN waystone.characters c USING (character_no);
COMMENT ON VIEW waystone.private_states IS 'The values that only one character''s clients get.';

-- Locks the key's row, so the commands of two callers come in the order of their commits.
CREATE OR REPLACE FUNCTION waystone.set_private_state(character_id text, key text, value jsonb) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
#variable_conflict use_column
DECLARE
    most_keys CONSTANT integer := 256;
    given_key text := waystone.require_name('key', key);
    given_value jsonb := nullif(value, 'null');
    holder_no bigint;
    holder_world text;
    is_new boolean;
    notified text;
BEGIN
    -- Most handlers call this, so it does the work of find_character and enqueue with one look-up.
    SELECT c.character_no, c.world INTO holder_no, holder_world
    FROM waystone.living_characters c WHERE c.character_id = set_private_state.character_id;
    IF NOT FOUND THEN
        PERFORM waystone.refuse_character(character_id, 'set the private state of');
    END IF;
    IF given_value IS NULL THEN
        DELETE FROM waystone.private_values WHERE character_no = holder_no AND key = given_key;
    ELSE
        INSERT INTO waystone.private_values AS stored (character_no, key, value)
        VALUES (holder_no, given_key, waystone.require_document('value', given_value, @GAME_MESSAGE_MAX_BYTES@))
        ON CONFLICT (character_no, key) DO UPDATE SET value = excluded.value WHERE stored.value <> excluded.value
        RETURNING stored.xmax = 0 INTO is_new;
    END IF;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    IF is_new THEN
        IF (SELECT count(*) FROM waystone.private_values WHERE character_no = holder_no) > most_keys THEN
            RAISE object_not_in_prerequisite_state USING MESSAGE = format(
                'cannot add the key %s: the private state of character %s has %s keys, which is the limit',
                waystone.quoted(given_key), waystone.quoted(character_id), most_keys);
        END IF;
    END IF;
    INSERT INTO waystone.commands (world, character_no, kind, arguments)
    VALUES (holder_world, holder_no, 'private_state', jsonb_build_object('key', given_key, 'data', given_value));
    notified := waystone.notify_servers(@NOTICE_COMMANDS@, holder_world);
END
$$;
COMMENT ON FUNCTION waystone.set_private_state IS
    'Write: keeps a JSON value that only this character''s clients get. Null removes the key.';
