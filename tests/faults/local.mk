EXTRA_DIST += tests/faults/emits_early.patch $(call FIND_FILES,tests/faults,*.py) $(call FIND_FILES,tests/faults,*.sql)

# The patched copies are linked ahead of the library, and so take the place of its own.
EARLY_COPY = generated/emits_early
check_PROGRAMS += tests/faults/emits_early
nodist_tests_faults_emits_early_SOURCES = generated/emits_early/ticker_commit.c generated/emits_early/tick_commit.c
tests_faults_emits_early_LDADD = $(waystone_OBJECTS) $(LDADD)
tests_faults_emits_early_DEPENDENCIES = $(waystone_OBJECTS) libwaystone.a
CLEANFILES += $(nodist_tests_faults_emits_early_SOURCES)

generated/emits_early/ticker_commit.c: src/owner/ticker_commit.c src/store/tick_commit.c tests/faults/emits_early.patch
	$(AM_V_GEN)$(MKDIR_P) $(EARLY_COPY) && \
		install -m 644 $(srcdir)/src/owner/ticker_commit.c $(srcdir)/src/store/tick_commit.c $(EARLY_COPY) && \
		patch -s -f -p3 --no-backup-if-mismatch -r - -d $(EARLY_COPY) <$(srcdir)/tests/faults/emits_early.patch || \
		{ rm -f $@; exit 1; }
generated/emits_early/tick_commit.c: generated/emits_early/ticker_commit.c
	@touch $@
