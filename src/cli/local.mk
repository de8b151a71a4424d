bin_PROGRAMS += waystone
waystone_SOURCES = \
	src/cli/command.c src/cli/command.h \
	src/cli/flags.c src/cli/flags.h \
	src/cli/import_flags.c src/cli/import_flags.h \
	src/cli/main.c \
	src/cli/map.c \
	src/cli/path.c
