libwaystone_a_SOURCES += \
	src/sim/actor.c \
	src/sim/character.c \
	src/sim/commands.c \
	src/sim/errand.c \
	src/sim/events.c \
	src/sim/free_walk.c \
	src/sim/gates.c src/sim/gates.h \
	src/sim/goal.c src/sim/goal.h \
	src/sim/input.c src/sim/input.h \
	src/sim/inputs.c \
	src/sim/motion.c src/sim/motion.h \
	src/sim/npc.c \
	src/sim/places.c \
	src/sim/planner.c \
	src/sim/profile.c src/sim/profile.h \
	src/sim/records.c \
	src/sim/rules.h \
	src/sim/sim.c src/sim/sim.h \
	src/sim/state.h \
	src/sim/tick.c src/sim/tick.h \
	src/sim/tile_walk.c
