CREATE TABLE waystone.import_flags (
    world text PRIMARY KEY REFERENCES waystone.worlds ON DELETE CASCADE,
    flags jsonb NOT NULL CONSTRAINT import_flags_are_an_object CHECK (jsonb_typeof(flags) = 'object')
);
COMMENT ON TABLE waystone.import_flags IS 'Internal: how a world''s map file was read, for its next import.';
