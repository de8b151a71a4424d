libwaystone_a_SOURCES += \
	src/server/connections.c src/server/connections.h \
	src/server/coordinator.c src/server/coordinator.h \
	src/server/movement_log.c \
	src/server/npc_saver.c \
	src/server/server.c src/server/server.h \
	src/server/settings.h \
	src/server/ticker.c src/server/ticker.h \
	src/server/ticker_inside.h \
	src/server/ticker_retry.c \
	src/server/ticker_spares.c
