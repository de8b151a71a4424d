-- Hiding, kicking and muting a character.

CREATE OR REPLACE FUNCTION waystone.set_hidden(character_id text, hidden boolean) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'hide', 'set_hidden', jsonb_build_object(
        'hidden', waystone.require_given('hidden', hidden)));
END
$$;
COMMENT ON FUNCTION waystone.set_hidden IS 'Command: hides a character from other clients and from NPCs, or shows it.';

-- Locks the character's ban and then its token, as a JWT login does, so that no login slips in between.
CREATE OR REPLACE FUNCTION waystone.kick(character_id text, until timestamptz DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    kicked_no bigint := (waystone.find_character(character_id, 'kick')).character_no;
BEGIN
    INSERT INTO waystone.bans AS ban (character_no, until)
    VALUES (kicked_no, coalesce(kick.until, '-infinity'))
    ON CONFLICT (character_no) DO UPDATE SET until = coalesce(kick.until, ban.until);
    PERFORM waystone.end_token(kicked_no, 'token_revoked');
    RETURN waystone.enqueue(character_id, 'kick', 'kick', '{}');
END
$$;
COMMENT ON FUNCTION waystone.kick IS
    'Command: ends a character''s token, walk and presence, and refuses its JWT logins until the given time.';

-- For a JWT login, before it replaces the token. Returns null if the character may log in.
CREATE OR REPLACE FUNCTION waystone.lock_ban(character_no bigint) RETURNS timestamptz
LANGUAGE sql SET search_path = pg_catalog, pg_temp
AS $$
    INSERT INTO waystone.bans AS ban (character_no, until)
    VALUES (lock_ban.character_no, '-infinity')
    ON CONFLICT (character_no) DO UPDATE SET until = ban.until
    RETURNING CASE WHEN ban.until > clock_timestamp() THEN ban.until END
$$;

-- JSON has no infinity, so "for ever" is a day in the year 5000.
CREATE OR REPLACE FUNCTION waystone.mute(character_id text, until timestamptz) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'mute', 'mute', jsonb_build_object(
        'until', CASE WHEN until > now() THEN extract(epoch FROM least(until, '5000-01-01 UTC')) END));
END
$$;
COMMENT ON FUNCTION waystone.mute IS 'Command: refuses a character''s chat until the given time. Null ends that.';
