DEMO_GAME_FILES = etc/demo/game.sql
EXTRA_DIST += $(DEMO_GAME_FILES) etc/examples/shop.sql

waystone_SOURCES += src/cli/demo_game.c src/cli/demo_game.h
nodist_libwaystone_a_SOURCES += generated/demo_game_files.c
CLEANFILES += generated/demo_game_files.c
generated/demo_game_files.c: $(DEMO_GAME_FILES)
	$(call EMBED,demo_game_files)
