libwaystone_a_SOURCES += \
	src/world/asset.h \
	src/world/bit_rows.h \
	src/world/block_zones.c src/world/block_zones.h \
	src/world/bucket_queue.h \
	src/world/catalog.c src/world/catalog.h \
	src/world/corner_graph.c src/world/corner_graph.h \
	src/world/corner_search.c src/world/corner_search.h \
	src/world/corners.c src/world/corners.h \
	src/world/cost_grid.c src/world/cost_grid.h \
	src/world/detour.c src/world/detour.h \
	src/world/landscape.c src/world/landscape.h \
	src/world/landscape_fields.h \
	src/world/map_terrain.c src/world/map_terrain.h \
	src/world/mover.c src/world/mover.h \
	src/world/navigator.c src/world/navigator.h \
	src/world/npc_limits.h \
	src/world/path_finder.c src/world/path_finder.h \
	src/world/piece_graph.c src/world/piece_graph.h \
	src/world/regions.c src/world/regions.h \
	src/world/search.c src/world/search.h \
	src/world/sight.c src/world/sight.h \
	src/world/sweep.c src/world/sweep.h \
	src/world/tile.h \
	src/world/workspace.c src/world/workspace.h \
	src/world/zones.c src/world/zones.h
