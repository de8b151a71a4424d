EXTRA_DIST += tests/bench/package.json $(call FIND_FILES,tests/bench,*.py) $(call FIND_FILES,tests/bench,*.mjs)

EXTRA_PROGRAMS += tests/bench/paths
tests_bench_paths_SOURCES = tests/bench/paths.c tests/bench/paths_textbook.c tests/bench/paths_textbook.h

EXTRA_PROGRAMS += tests/bench/terrain_paths
tests_bench_terrain_paths_SOURCES = tests/bench/terrain_paths.c tests/bench/paths_textbook.c \
	tests/bench/paths_textbook.h

EXTRA_PROGRAMS += tests/bench/bare_polls tests/bench/colyseus_load tests/bench/every_position
tests_bench_colyseus_load_SOURCES = $(LOAD_FILES) tests/bench/colyseus_load.c

EXTRA_PROGRAMS += tests/bench/rooms_load
tests_bench_rooms_load_SOURCES = $(LOAD_FILES) tests/bench/rooms_load.c
