libwaystone_a_SOURCES += \
	src/server/server.c src/server/server.h
