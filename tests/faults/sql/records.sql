-- The harness's tables, here and in the other files, are written in the transactions that they describe. So they hold
-- exactly what committed. They have no unique keys that would hide a doubled effect by refusing it.

CREATE TABLE orders (command_id bigint, kind text, character_id text, world text, x int, y int);

CREATE TABLE commits (
    turn bigserial, world text, tick bigint, commit_no bigint, epoch bigint, url text,
    made_at timestamptz DEFAULT clock_timestamp());

CREATE FUNCTION note_commit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO public.commits (world, tick, commit_no, epoch, url)
    VALUES (NEW.world, NEW.tick, NEW.commit_no, NEW.epoch,
        (SELECT url FROM waystone.servers WHERE server_id = NEW.server_id));
    RETURN NULL;
END $$;
CREATE TRIGGER note_commit AFTER UPDATE OF tick ON waystone.world_clocks FOR EACH ROW EXECUTE FUNCTION note_commit();

-- The server keeps a result only for a minute.
CREATE TABLE results (event_id bigint, payload jsonb);

CREATE FUNCTION note_result() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO public.results VALUES (NEW.event_id, NEW.payload);
    RETURN NULL;
END $$;
CREATE TRIGGER note_result AFTER INSERT ON waystone.action_results FOR EACH ROW EXECUTE FUNCTION note_result();
