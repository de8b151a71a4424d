# NAME_fuzz.c starts from the inputs in NAME_seeds. "./bootstrap fuzz" configures the clang build that these need.
FUZZ_TARGETS = message cursor map ldtk stream_schema bus
FUZZ_SECONDS = 600
FUZZ_LIBS = $(UNIT_LIBS)

EXTRA_DIST += $(call FIND_FILES,$(FUZZ_TARGETS:%=tests/fuzz/%_seeds),*)
EXTRA_PROGRAMS += tests/fuzz/message_fuzz tests/fuzz/cursor_fuzz tests/fuzz/map_fuzz tests/fuzz/stream_schema_fuzz
EXTRA_PROGRAMS += tests/fuzz/ldtk_fuzz tests/fuzz/bus_fuzz
tests_fuzz_bus_fuzz_LDADD = $(FUZZ_LIBS)
tests_fuzz_message_fuzz_LDADD = $(FUZZ_LIBS)
tests_fuzz_cursor_fuzz_LDADD = $(FUZZ_LIBS)
tests_fuzz_map_fuzz_SOURCES = tests/fuzz/map_fuzz.c tests/fuzz/import_checks.c tests/fuzz/import_checks.h
tests_fuzz_map_fuzz_LDADD = $(FUZZ_LIBS)
tests_fuzz_ldtk_fuzz_SOURCES = tests/fuzz/ldtk_fuzz.c tests/fuzz/import_checks.c tests/fuzz/import_checks.h
tests_fuzz_ldtk_fuzz_LDADD = $(FUZZ_LIBS)
tests_fuzz_stream_schema_fuzz_LDADD = $(FUZZ_LIBS)
$(FUZZ_TARGETS:%=tests/fuzz/%_fuzz$(EXEEXT)): AM_LDFLAGS = -fsanitize=fuzzer

.PHONY: fuzz
fuzz: $(FUZZ_TARGETS:%=tests/fuzz/%_fuzz$(EXEEXT))
	@for name in $(FUZZ_TARGETS); do \
		mkdir -p corpus/$$name; \
		tests/fuzz/$${name}_fuzz -max_total_time=$(FUZZ_SECONDS) -max_len=16384 -timeout=60 -artifact_prefix=$$name- \
			corpus/$$name $(srcdir)/tests/fuzz/$${name}_seeds 2>$$name.log || { tail -n 60 $$name.log; failed=1; }; \
		echo "$$name: $$(tail -n 1 $$name.log)"; \
	done; test -z "$$failed"
