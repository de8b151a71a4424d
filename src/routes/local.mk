libwaystone_a_SOURCES += \
	src/routes/admin.c \
	src/routes/auth.c src/routes/auth.h \
	src/routes/character.c \
	src/routes/database_request.c src/routes/database_request.h \
	src/routes/guest_limit.c src/routes/guest_limit.h \
	src/routes/health.c \
	src/routes/jwt_subject.c src/routes/jwt_subject.h \
	src/routes/login.c \
	src/routes/logout.c \
	src/routes/messages.c \
	src/routes/metrics.c \
	src/routes/page.c \
	src/routes/router.c src/routes/router.h \
	src/routes/routes.h \
	src/routes/streams.c \
	src/routes/worlds.c
