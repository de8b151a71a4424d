libwaystone_a_SOURCES += \
	src/session/action_budget.c src/session/action_budget.h \
	src/session/actions.c src/session/actions.h \
	src/session/admission.c src/session/admission.h \
	src/session/answers.c src/session/answers.h \
	src/session/channel.c src/session/channel.h \
	src/session/clients.c src/session/clients.h \
	src/session/delivery.c src/session/delivery.h \
	src/session/intent.c \
	src/session/messages.c src/session/messages.h \
	src/session/owner_messages.c \
	src/session/pacing.c src/session/pacing.h \
	src/session/rate_limit.c src/session/rate_limit.h \
	src/session/served_world.c src/session/served_world.h \
	src/session/session.c src/session/session.h \
	src/session/token_review.c src/session/token_review.h \
	src/session/waking.c src/session/waking.h \
	src/session/world_waiting.c src/session/world_waiting.h
libwaystone_a_SOURCES += \
	src/session/forwarding.c src/session/forwarding.h \
	src/session/holds.c src/session/holds.h src/session/relay.h
