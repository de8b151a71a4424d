# Each folder lists its own files in a local.mk.

AM_CPPFLAGS = -I$(srcdir)/src -I$(builddir) $(DEPS_CFLAGS) $(NATS_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla $(WERROR)
LDADD = libwaystone.a $(DEPS_LIBS) $(NATS_LIBS) -lm

# $(call FIND_FILES,folders,pattern) lists files, relative to the top of the source tree.
FIND_FILES = $(sort $(shell cd $(srcdir) && \
	find $(1) -name node_modules -prune -o -type f -name '$(2)' -print))

noinst_LIBRARIES = libwaystone.a
libwaystone_a_SOURCES =
nodist_libwaystone_a_SOURCES =
bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
TESTS =
EXTRA_DIST = bootstrap $(call FIND_FILES,docs,*) $(notdir $(wildcard $(srcdir)/README*))
CLEANFILES = $(EXTRA_PROGRAMS)

dist_man_MANS = docs/waystone.1

include src/base/local.mk
include src/world/local.mk
include src/import/local.mk
include src/sim/local.mk
include src/stream/local.mk
include src/store/local.mk
include src/wire/local.mk
include src/feed/local.mk
include src/net/local.mk
include src/runtime/local.mk
include src/owner/local.mk
include src/handlers/local.mk
include src/session/local.mk
include src/stream_service/local.mk
include src/routes/local.mk
include src/bus/local.mk
include src/server/local.mk
include src/cli/local.mk
include src/load/local.mk
include src/clients/local.mk
include etc/local.mk
include etc/demo/local.mk
include tests/local.mk
include tests/lint.mk
include tests/unit/local.mk
include tests/bench/local.mk
include tests/fuzz/local.mk
include tests/faults/local.mk
