libwaystone_a_SOURCES += \
	src/import/affine.h \
	src/import/art.c src/import/art.h \
	src/import/art_images.c src/import/art_images.h \
	src/import/assembly.c src/import/assembly.h \
	src/import/conventions.c src/import/conventions.h \
	src/import/demo.h \
	src/import/document.c src/import/document.h \
	src/import/document_json.c \
	src/import/document_xml.c \
	src/import/draft.c src/import/draft.h \
	src/import/file_stamps.c src/import/file_stamps.h \
	src/import/footprint.c src/import/footprint.h \
	src/import/grid_file.c src/import/grid_file.h \
	src/import/image_file.c src/import/image_file.h \
	src/import/import.c src/import/import.h \
	src/import/importer.c src/import/importer.h \
	src/import/layer.h \
	src/import/ldtk.c src/import/ldtk.h \
	src/import/ldtk_art.c \
	src/import/ldtk_entities.c \
	src/import/ldtk_grids.c \
	src/import/ldtk_level.h \
	src/import/names.c src/import/names.h \
	src/import/npc_settings.c \
	src/import/objects.c src/import/objects.h \
	src/import/portal_settings.c \
	src/import/private_properties.c src/import/private_properties.h \
	src/import/properties.c src/import/properties.h \
	src/import/reach.c src/import/reach.h \
	src/import/review.c src/import/review.h \
	src/import/shape.c src/import/shape.h \
	src/import/solid_hint.c src/import/solid_hint.h \
	src/import/solid_rules.c src/import/solid_rules.h \
	src/import/solids.c src/import/solids.h \
	src/import/source.c src/import/source.h \
	src/import/svg.c src/import/svg.h \
	src/import/terrains.c src/import/terrains.h \
	src/import/tile_data.c src/import/tile_data.h \
	src/import/tiled.c src/import/tiled.h \
	src/import/tiled_art.c src/import/tiled_art.h \
	src/import/tiled_map.c src/import/tiled_map.h \
	src/import/tiled_objects.c src/import/tiled_objects.h \
	src/import/tiled_project.c src/import/tiled_project.h \
	src/import/tiled_tiles.c src/import/tiled_tiles.h \
	src/import/tileset.c src/import/tileset.h \
	src/import/world_file.c src/import/world_file.h

DEMO_FILES = etc/demo/village.tmx etc/demo/village.png
EXTRA_DIST += $(DEMO_FILES)
nodist_libwaystone_a_SOURCES += generated/demo_files.c
CLEANFILES += generated/demo_files.c
generated/demo_files.c: $(DEMO_FILES)
	$(call EMBED,demo_files)
