bin_PROGRAMS += waystone
waystone_SOURCES = \
	src/cli/command.c src/cli/command.h \
	src/cli/config.c src/cli/config.h \
	src/cli/config_file.c src/cli/config_file.h \
	src/cli/data_folder.c src/cli/data_folder.h \
	src/cli/demo_birds.c src/cli/demo_birds.h \
	src/cli/demo_worlds.c src/cli/demo_worlds.h \
	src/cli/dev.c \
	src/cli/flags.c src/cli/flags.h \
	src/cli/import.c \
	src/cli/import_flags.c src/cli/import_flags.h \
	src/cli/kept_flags.c src/cli/kept_flags.h \
	src/cli/main.c \
	src/cli/map.c \
	src/cli/map_import.c src/cli/map_import.h \
	src/cli/map_watch.c src/cli/map_watch.h \
	src/cli/migrate.c \
	src/cli/path.c \
	src/cli/postgres_program.c src/cli/postgres_program.h \
	src/cli/private_postgres.c src/cli/private_postgres.h \
	src/cli/remove.c \
	src/cli/serve.c \
	src/cli/world_flags.c src/cli/world_flags.h
