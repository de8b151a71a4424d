libwaystone_a_SOURCES += \
	src/wire/batch.c src/wire/batch.h \
	src/wire/client_message.c src/wire/client_message.h \
	src/wire/cursor.c src/wire/cursor.h \
	src/wire/fields.c src/wire/fields.h \
	src/wire/server_message.c src/wire/server_message.h
