libwaystone_a_SOURCES += \
	src/owner/command_bisection.c src/owner/command_bisection.h \
	src/owner/connections.c src/owner/connections.h \
	src/owner/coordinator.c src/owner/coordinator.h \
	src/owner/housekeeping.c src/owner/housekeeping.h \
	src/owner/notice_relay.c src/owner/notice_relay.h \
	src/owner/npc_saver.c \
	src/owner/owned_worlds.c src/owner/owned_worlds.h \
	src/owner/spare_connections.c \
	src/owner/ticker.c src/owner/ticker.h \
	src/owner/ticker_claim.c \
	src/owner/ticker_commit.c \
	src/owner/ticker_gather.c \
	src/owner/ticker_load.c \
	src/owner/ticker_population.c \
	src/owner/ticker_refusal.c \
	src/owner/ticker_retry.c \
	src/owner/ticker_state.h \
	src/owner/ticker_tick.c \
	src/owner/workers.c src/owner/workers.h
