libwaystone_a_SOURCES += \
	src/api/admission.c src/api/admission.h \
	src/api/answers.c src/api/answers.h \
	src/api/api.c src/api/api.h \
	src/api/auth.c src/api/auth.h \
	src/api/channel.c src/api/channel.h \
	src/api/chores.c src/api/chores.h \
	src/api/database_routes.c \
	src/api/delivery.c src/api/delivery.h \
	src/api/demo_birds.c src/api/demo_birds.h \
	src/api/inbox.c src/api/inbox.h \
	src/api/inside.h \
	src/api/intent.c \
	src/api/job_pool.c src/api/job_pool.h \
	src/api/login.c \
	src/api/message_routes.c \
	src/api/messages.c src/api/messages.h \
	src/api/metrics.c \
	src/api/routes.c src/api/routes.h \
	src/api/session.c src/api/session.h \
	src/api/status_routes.c \
	src/api/stream_routes.c \
	src/api/stream_runner.c src/api/stream_runner.h \
	src/api/stream_socket.c \
	src/api/waking.c src/api/waking.h \
	src/api/worlds.c src/api/worlds.h
