libwaystone_a_SOURCES += \
	src/base/array.h \
	src/base/base64url.c src/base/base64url.h \
	src/base/buffer.c src/base/buffer.h \
	src/base/clock.c src/base/clock.h \
	src/base/embedded.c src/base/embedded.h \
	src/base/error.c src/base/error.h \
	src/base/json.c src/base/json.h \
	src/base/list.h \
	src/base/log.c src/base/log.h \
	src/base/memory.c src/base/memory.h \
	src/base/random.h \
	src/base/schedule.c src/base/schedule.h \
	src/base/table.c src/base/table.h

# In a rule whose prerequisites are files: $(call EMBED,symbol) compiles them into an EmbeddedFile array.
EMBED = $(AM_V_GEN)$(MKDIR_P) generated && $(SHELL) $(srcdir)/src/base/embed.sh $(1) $^ >$@.tmp && mv $@.tmp $@
EXTRA_DIST += src/base/embed.sh
