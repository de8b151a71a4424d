libwaystone_a_SOURCES += \
	src/import/grid_file.c src/import/grid_file.h \
	src/import/import.c src/import/import.h \
	src/import/importer.c src/import/importer.h \
	src/import/names.c src/import/names.h \
	src/import/source.c src/import/source.h
