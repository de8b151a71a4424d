EXTRA_DIST += src/store/README

libwaystone_a_SOURCES += \
	src/store/character_row.c src/store/character_row.h \
	src/store/commands.c src/store/commands.h \
	src/store/connection_error.c src/store/connection_error.h \
	src/store/database.c src/store/database.h \
	src/store/database_create.c src/store/database_create.h \
	src/store/database_url.c src/store/database_url.h \
	src/store/directory.c src/store/directory.h \
	src/store/documents.c src/store/documents.h \
	src/store/handler_calls.c src/store/handler_calls.h \
	src/store/import_memory.c src/store/import_memory.h \
	src/store/lease.c src/store/lease.h \
	src/store/migrate.c src/store/migrate.h \
	src/store/notice.c src/store/notice.h \
	src/store/npc_save.c src/store/npc_save.h \
	src/store/ownership.c src/store/ownership.h \
	src/store/pooler.c src/store/pooler.h \
	src/store/population.c src/store/population.h \
	src/store/sign_in.c src/store/sign_in.h \
	src/store/sql_constants.c src/store/sql_constants.h \
	src/store/statement.c src/store/statement.h \
	src/store/step_layout.h \
	src/store/stored_catalog.c src/store/stored_catalog.h \
	src/store/stream_updates.c src/store/stream_updates.h \
	src/store/tick_checks.c src/store/tick_checks.h \
	src/store/tick_columns.c src/store/tick_columns.h \
	src/store/tick_commit.c src/store/tick_commit.h \
	src/store/tick_refusals.c src/store/tick_refusals.h \
	src/store/tick_sharing.c src/store/tick_sharing.h \
	src/store/tick_statements.c src/store/tick_statements.h \
	src/store/tokens.c src/store/tokens.h \
	src/store/upkeep.c src/store/upkeep.h \
	src/store/world_import.c src/store/world_import.h \
	src/store/world_list.c src/store/world_list.h \
	src/store/world_removal.c src/store/world_removal.h

# Applied in this order.
MIGRATION_FILES = \
	migrations/001_tables.sql \
	migrations/002_streams.sql \
	migrations/003_commits.sql \
	migrations/004_replication.sql \
	migrations/005_worlds.sql \
	migrations/006_logic.sql \
	migrations/007_terrain.sql \
	migrations/008_import_rules.sql
SQL_FILES = \
	sql/notices.sql \
	sql/engine.sql \
	sql/engine_commands.sql \
	sql/first_release.sql \
	sql/engine_import.sql \
	sql/engine_upkeep.sql \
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
	sql/actions.sql \
	sql/moderation.sql \
	sql/private_state.sql \
	sql/engine_checks.sql \
	sql/sequences.sql \
	sql/npcs.sql \
	sql/props.sql \
	sql/terrain_definitions.sql \
	sql/terrain_tiles.sql \
	sql/sign_in.sql \
	sql/world_settings.sql \
	sql/world_creation.sql \
	sql/world_grids.sql \
	sql/world_deletion.sql \
	sql/world_removal.sql \
	sql/handler_runs.sql \
	sql/handlers.sql \
	sql/timers.sql \
	sql/engine_definitions.sql \
	sql/engine_directory.sql \
	sql/engine_history.sql \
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
