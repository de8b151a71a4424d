libwaystone_a_SOURCES += \
	src/store/database.c src/store/database.h \
	src/store/database_create.c src/store/database_create.h \
	src/store/database_url.c src/store/database_url.h \
	src/store/migrate.c src/store/migrate.h \
	src/store/statement.c src/store/statement.h \
	src/store/world_import.c src/store/world_import.h

# Applied in this order.
MIGRATION_FILES = \
	migrations/001_tables.sql \
	migrations/002_streams.sql
SQL_FILES = \
	sql/engine.sql \
	sql/engine_import.sql \
	sql/arguments.sql \
	sql/lookups.sql \
	sql/views.sql \
	sql/characters.sql \
	sql/commands.sql \
	sql/world_commands.sql \
	sql/events.sql \
	sql/queries.sql \
	sql/stream_checks.sql \
	sql/streams.sql \
	sql/admin.sql \
	sql/guards.sql \
	sql/grants.sql

EXTRA_DIST += $(MIGRATION_FILES) $(SQL_FILES) $(call FIND_FILES,sql/examples,*.sql)
nodist_libwaystone_a_SOURCES += generated/migration_files.c generated/sql_files.c
CLEANFILES += generated/migration_files.c generated/sql_files.c

generated/migration_files.c: $(MIGRATION_FILES)
	$(call EMBED,migration_files)
generated/sql_files.c: $(SQL_FILES)
	$(call EMBED,sql_files)
