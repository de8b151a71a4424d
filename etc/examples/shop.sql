-- A shop with no process of its own: psql DATABASE_URL -f shop.sql
--
-- A client sends the action "buy" or "sell" with the data {"item": "potion"}. Gold and goods only change hands, so
-- their totals hold through any crash: a handler's effects commit exactly once, or not at all.

BEGIN;
CREATE SCHEMA shop;

CREATE TABLE shop.wares (
    item text PRIMARY KEY,
    price integer NOT NULL,
    stock integer NOT NULL CHECK (stock >= 0),
    takings integer NOT NULL DEFAULT 0
);
INSERT INTO shop.wares VALUES ('potion', 3, 1000), ('rope', 7, 200), ('sword', 40, 3);

CREATE TABLE shop.purses (
    character_id text PRIMARY KEY REFERENCES waystone.characters ON DELETE CASCADE,
    gold integer NOT NULL CHECK (gold >= 0)
);

CREATE TABLE shop.goods (
    character_id text REFERENCES shop.purses ON DELETE CASCADE,
    item text REFERENCES shop.wares,
    count integer NOT NULL CHECK (count >= 0),
    PRIMARY KEY (character_id, item)
);

-- Puts a player's gold and goods on their screen, and on nobody else's.
CREATE FUNCTION shop.show(player text) RETURNS void LANGUAGE sql AS $$
    SELECT waystone.set_private_state(player, 'gold', to_jsonb(gold)) FROM shop.purses WHERE character_id = player;
    SELECT waystone.set_private_state(player, 'goods', jsonb_object_agg(item, count))
    FROM shop.goods WHERE character_id = player AND count > 0;
$$;

CREATE FUNCTION shop.welcome(event waystone.event) RETURNS void LANGUAGE sql AS $$
    INSERT INTO shop.purses VALUES (event.character_id, 100) ON CONFLICT DO NOTHING;
    SELECT shop.show(event.character_id);
$$;

-- The client chooses the data, so the item may be anything.
CREATE FUNCTION shop.lock_ware(event waystone.event) RETURNS shop.wares LANGUAGE plpgsql AS $$
DECLARE
    ware shop.wares;
BEGIN
    SELECT * INTO ware FROM shop.wares WHERE item = event.data #>> '{data,item}' FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        PERFORM waystone.refuse('no_such_item', 'I do not deal in that.');
    END IF;
    RETURN ware;
END
$$;

CREATE FUNCTION shop.buy(event waystone.event) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    ware shop.wares := shop.lock_ware(event);
BEGIN
    IF ware.stock = 0 THEN
        PERFORM waystone.refuse('sold_out', 'That is sold out.');
    END IF;
    UPDATE shop.purses SET gold = gold - ware.price WHERE character_id = event.character_id AND gold >= ware.price;
    IF NOT FOUND THEN
        PERFORM waystone.refuse('too_poor', format('That costs %s gold.', ware.price));
    END IF;
    UPDATE shop.wares SET stock = stock - 1, takings = takings + price WHERE item = ware.item;
    INSERT INTO shop.goods VALUES (event.character_id, ware.item, 1)
    ON CONFLICT (character_id, item) DO UPDATE SET count = goods.count + 1;
    PERFORM shop.show(event.character_id);
    RETURN jsonb_build_object('text', format('You buy a %s.', ware.item));
END
$$;

CREATE FUNCTION shop.sell(event waystone.event) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    ware shop.wares := shop.lock_ware(event);
BEGIN
    UPDATE shop.goods SET count = count - 1 WHERE character_id = event.character_id AND item = ware.item AND count > 0;
    IF NOT FOUND THEN
        PERFORM waystone.refuse('not_yours', format('You have no %s.', ware.item));
    END IF;
    UPDATE shop.purses SET gold = gold + ware.price WHERE character_id = event.character_id;
    UPDATE shop.wares SET stock = stock + 1, takings = takings - price WHERE item = ware.item;
    PERFORM shop.show(event.character_id);
    RETURN jsonb_build_object('text', format('You sell a %s.', ware.item));
END
$$;

-- Always empty: what does not add up.
CREATE VIEW shop.discrepancies AS
SELECT 'gold' AS what
WHERE (SELECT coalesce(sum(gold - 100), 0) FROM shop.purses) + (SELECT sum(takings) FROM shop.wares) <> 0
UNION ALL
SELECT item FROM shop.wares
WHERE takings <> price * (SELECT coalesce(sum(count), 0) FROM shop.goods WHERE goods.item = wares.item)
UNION ALL
SELECT 'the screen of ' || character_id FROM shop.purses
WHERE (character_id, 'gold', to_jsonb(gold)) NOT IN (SELECT character_id, key, value FROM waystone.private_states);

SELECT waystone.on_event('present', 'shop.welcome');
SELECT waystone.define_action('buy', 'shop.buy');
SELECT waystone.define_action('sell', 'shop.sell');
COMMIT;
