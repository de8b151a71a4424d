libwaystone_a_SOURCES += \
	src/stream_service/stream_runner.c src/stream_service/stream_runner.h \
	src/stream_service/stream_socket.c src/stream_service/stream_socket.h
libwaystone_a_SOURCES += src/stream_service/stream_relay.c src/stream_service/stream_relay.h
