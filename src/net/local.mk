libwaystone_a_SOURCES += \
	src/net/framing.c src/net/framing.h \
	src/net/http.c src/net/http.h \
	src/net/listener.c src/net/listener.h \
	src/net/loop.c src/net/loop.h \
	src/net/request.c \
	src/net/send_ring.c src/net/send_ring.h \
	src/net/socket.c src/net/socket.h \
	src/net/unread.c src/net/unread.h
EXTRA_DIST += src/net/README
