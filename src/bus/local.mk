libwaystone_a_SOURCES += \
	src/bus/bus.h src/bus/bytes.h \
	src/bus/message.c src/bus/message.h \
	src/bus/parts.c src/bus/parts.h \
	src/bus/tick_codec.c src/bus/tick_codec.h
if WITH_NATS
libwaystone_a_SOURCES += \
	src/bus/bus.c src/bus/state.h \
	src/bus/carrier.c src/bus/carrier.h \
	src/bus/mirror.c src/bus/publication.c
else
libwaystone_a_SOURCES += src/bus/bus_absent.c
endif
EXTRA_DIST += src/bus/README
