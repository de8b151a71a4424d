-- A game's trigger can skip a row or change it, with no error. Clients must not be told of such a write.

-- Checking costs a look-up for each row, so ticks begin to only once this tells them to. The lock keeps a trigger
-- from being created until the tick has ended.
CREATE OR REPLACE FUNCTION waystone.require_no_game_triggers(state text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    LOCK ONLY waystone.characters IN ROW EXCLUSIVE MODE;
    IF EXISTS (
        SELECT FROM pg_trigger
        WHERE tgrelid = 'waystone.characters'::regclass AND NOT tgisinternal AND tgname <> 'refuse_direct_write'
    ) THEN
        RAISE USING ERRCODE = state, MESSAGE = 'the game has a trigger on waystone.characters';
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION waystone.refuse_altered_row(character_id text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE triggered_data_change_violation USING MESSAGE = format(
        'a trigger skipped or changed the update of character %s', waystone.quoted(character_id));
END
$$;
