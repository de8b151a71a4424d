EXTRA_DIST += src/feed/README

libwaystone_a_SOURCES += \
	src/feed/backlog.c src/feed/backlog.h \
	src/feed/feed.c src/feed/feed.h \
	src/feed/movement_log.c \
	src/feed/page.c src/feed/page.h \
	src/feed/publish.c \
	src/feed/read.c \
	src/feed/scenery.c src/feed/scenery.h \
	src/feed/snapshot.c \
	src/feed/state.h \
	src/feed/view.c src/feed/view.h \
	src/feed/viewer.c src/feed/viewer.h
libwaystone_a_SOURCES += src/feed/check.c src/feed/restate.c
