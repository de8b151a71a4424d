libwaystone_a_SOURCES += \
	src/api/admission.c \
	src/api/answers.c \
	src/api/api.c src/api/api.h \
	src/api/auth.c \
	src/api/channel.c \
	src/api/chores.c \
	src/api/database_routes.c \
	src/api/delivery.c \
	src/api/demo_birds.c src/api/demo_birds.h \
	src/api/inbox.c src/api/inbox.h \
	src/api/inside.h \
	src/api/intent.c \
	src/api/job_pool.c src/api/job_pool.h \
	src/api/login.c \
	src/api/message_routes.c \
	src/api/messages.c \
	src/api/metrics.c \
	src/api/routes.c \
	src/api/session.c \
	src/api/status_routes.c \
	src/api/stream_routes.c \
	src/api/stream_runner.c src/api/stream_runner.h \
	src/api/stream_socket.c \
	src/api/worlds.c
