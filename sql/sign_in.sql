-- A login with a JWT, which the server has verified. The player wrote the request, so it may choose almost nothing.

-- It waits for a lock no longer than waystone.login does.
CREATE OR REPLACE FUNCTION waystone.sign_in(
    subject text, request jsonb, token_hash bytea, OUT character_no bigint, OUT world text
)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '1s'
AS $$
DECLARE
    unwanted text := (SELECT min(key) FROM jsonb_each(request) WHERE key <> 'display_name' AND value <> 'null');
    player waystone.living_characters;
    kicked_until timestamptz;
BEGIN
    IF unwanted IS NOT NULL THEN
        RAISE insufficient_privilege USING MESSAGE = format(
            'a login with a JWT may give only display_name, not %s', waystone.quoted(unwanted));
    END IF;
    IF EXISTS (SELECT FROM waystone.characters c WHERE c.character_id = subject AND c.guest) THEN
        RAISE invalid_authorization_specification USING MESSAGE = 'the JWT names a guest';
    END IF;
    PERFORM waystone.create_character(
        subject, display_name => waystone.read_text('display_name', request -> 'display_name'));
    player := waystone.find_character(subject, 'log in');
    kicked_until := waystone.lock_ban(player.character_no);
    IF kicked_until IS NOT NULL THEN
        RAISE insufficient_privilege USING MESSAGE = format(
            'character %s was kicked, and cannot log in %s', waystone.quoted(subject),
            coalesce(to_char(kicked_until AT TIME ZONE 'UTC', '"until" YYYY-MM-DD HH24:MI:SS "UTC"'), 'again'));
    END IF;
    PERFORM waystone.replace_token(player.character_no, token_hash);
    character_no := player.character_no;
    world := player.world;
END
$$;
COMMENT ON FUNCTION waystone.sign_in IS 'Internal: POST /v1/login with a JWT.';
