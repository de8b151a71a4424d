libwaystone_a_SOURCES += \
	src/world/bit_rows.h \
	src/world/catalog.c src/world/catalog.h \
	src/world/navigator.h \
	src/world/path_finder.h \
	src/world/regions.c src/world/regions.h \
	src/world/tile.h
