# The benchmarks link these with another server's protocol.
LOAD_FILES = \
	src/cli/command.c src/cli/flags.c \
	src/load/actions.c \
	src/load/command.c \
	src/load/connection.c src/load/connection.h \
	src/load/endpoint.c \
	src/load/request_queue.c \
	src/load/load.c src/load/load.h \
	src/load/player.c \
	src/load/protocol.c \
	src/load/report.c src/load/report.h \
	src/load/walker.c \
	src/load/watcher.c src/load/watcher.h \
	src/load/watcher_binary.c

bin_PROGRAMS += waystone-load
waystone_load_SOURCES = $(LOAD_FILES) src/load/main.c
dist_man_MANS += docs/waystone-load.1
