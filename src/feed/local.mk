libwaystone_a_SOURCES += \
	src/feed/feed.c src/feed/feed.h \
	src/feed/inside.h \
	src/feed/page.c \
	src/feed/publish.c \
	src/feed/read.c \
	src/feed/snapshot.c \
	src/feed/view.c \
	src/feed/viewer.c
EXTRA_DIST += src/feed/README
