EXTRA_DIST += tests/bench/package.json $(call FIND_FILES,tests/bench,*.py) $(call FIND_FILES,tests/bench,*.mjs)

EXTRA_PROGRAMS += tests/bench/paths
tests_bench_paths_SOURCES = tests/bench/paths.c tests/bench/paths_textbook.c tests/bench/paths_textbook.h

EXTRA_PROGRAMS += tests/bench/bare_polls tests/bench/every_position
