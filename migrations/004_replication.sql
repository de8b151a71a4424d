-- Under a publication, PostgreSQL refuses to update or delete from a table that has neither a key nor this. It costs
-- the history nothing, since that is only inserted and truncated.
DO $$
DECLARE
    keyless regclass;
BEGIN
    FOR keyless IN
        SELECT unnest('{waystone.schema_version, waystone.stream_calls}'::regclass[])
        UNION ALL
        SELECT inhrelid FROM pg_inherits WHERE inhparent = ANY ('{waystone.step_batches, waystone.events}'::regclass[])
    LOOP
        EXECUTE format('ALTER TABLE %s REPLICA IDENTITY FULL', keyless);
    END LOOP;
END
$$;
