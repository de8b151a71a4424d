EXTRA_DIST += tests/fuzz/map_fuzz.c
EXTRA_DIST += $(call FIND_FILES,tests/fuzz/map_seeds,*)
