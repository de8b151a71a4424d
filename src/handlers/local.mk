EXTRA_DIST += src/handlers/README

libwaystone_a_SOURCES += \
	src/handlers/batch.c src/handlers/batch.h \
	src/handlers/handlers.c src/handlers/handlers.h \
	src/handlers/turns.c src/handlers/turns.h \
	src/handlers/watch.c src/handlers/watch.h
