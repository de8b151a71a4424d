EXTRA_DIST += tests/bench/package.json

EXTRA_PROGRAMS += tests/bench/paths
tests_bench_paths_SOURCES = tests/bench/paths.c tests/bench/paths_textbook.c tests/bench/paths_textbook.h
EXTRA_DIST += tests/bench/paths.py tests/bench/paths_l1.mjs

EXTRA_DIST += tests/bench/commands.py tests/bench/neighbours.py
EXTRA_DIST += tests/bench/imports.py
EXTRA_DIST += tests/bench/measure.py tests/bench/population.py tests/bench/ticks.py tests/bench/tick_floor.py
EXTRA_DIST += tests/bench/streams.py

EXTRA_PROGRAMS += tests/bench/bare_polls tests/bench/every_position
