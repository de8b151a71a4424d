-- A shop that is nothing but handlers. Each one changes the shop before it may refuse, so a refusal has work to undo.

CREATE TABLE shop (gold int, goods int);
CREATE TABLE purses (owner text PRIMARY KEY, gold int, goods int, version int);
CREATE TABLE deals (turn bigserial, event_id bigint, purse jsonb);

CREATE FUNCTION open_purse(player text, gold int) RETURNS void LANGUAGE sql AS $$
    INSERT INTO purses VALUES (player, gold, 0, 0);
    INSERT INTO deals (purse) SELECT to_jsonb(purses) FROM purses WHERE owner = player;
    SELECT waystone.set_private_state(player, 'purse', to_jsonb(purses)) FROM purses WHERE owner = player
$$;

-- Ends every action that succeeds. The new purse is both the private state and the result.
CREATE FUNCTION deal(event waystone.event, more_gold int, more_goods int) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    purse purses;
BEGIN
    UPDATE purses SET gold = gold + more_gold, goods = goods + more_goods, version = version + 1
    WHERE owner = event.character_id
    RETURNING * INTO purse;
    INSERT INTO deals (event_id, purse) VALUES (event.event_id, to_jsonb(purse));
    PERFORM waystone.set_private_state(purse.owner, 'purse', to_jsonb(purse));
    IF purse.gold < 0 OR purse.goods < 0 THEN
        PERFORM waystone.refuse('too_poor', 'You do not have that much.');
    END IF;
    RETURN to_jsonb(purse);
END $$;

CREATE FUNCTION buy(event waystone.event) RETURNS jsonb LANGUAGE sql AS $$
    UPDATE shop SET gold = gold + 6, goods = goods - 1;
    SELECT deal(event, -6, 1)
$$;
SELECT waystone.define_action('buy', 'buy');

CREATE FUNCTION sell(event waystone.event) RETURNS jsonb LANGUAGE sql AS $$
    UPDATE shop SET gold = gold - 6, goods = goods + 1;
    SELECT deal(event, 6, -1)
$$;
SELECT waystone.define_action('sell', 'sell');

-- Its cooldown outlasts any run.
CREATE FUNCTION beg(event waystone.event) RETURNS jsonb LANGUAGE sql AS $$
    UPDATE shop SET gold = gold - 1;
    SELECT deal(event, 1, 0)
$$;
SELECT waystone.define_action('beg', 'beg', cooldown_ms => 1000000000);

CREATE FUNCTION steal(event waystone.event) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    PERFORM deal(event, 100, 100);
    RAISE 'this handler always breaks';
END $$;
SELECT waystone.define_action('steal', 'steal');
