libwaystone_a_SOURCES += \
	src/stream/stream_channel.c src/stream/stream_channel.h \
	src/stream/codec.c src/stream/codec.h \
	src/stream/schema.c src/stream/schema.h \
	src/stream/send_clock.h \
	src/stream/stream_call.c \
	src/stream/stream_set.c src/stream/stream_set.h \
	src/stream/stream_settings.c src/stream/stream_settings.h \
	src/stream/value.c src/stream/value.h
