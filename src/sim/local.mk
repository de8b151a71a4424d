libwaystone_a_SOURCES += \
	src/sim/actions.c src/sim/actions.h \
	src/sim/actor.c src/sim/actor.h \
	src/sim/bodies.c src/sim/bodies.h \
	src/sim/bodies_detour.c \
	src/sim/character.c src/sim/character.h \
	src/sim/character_commands.c \
	src/sim/commands.c src/sim/commands.h \
	src/sim/committed_tick.c src/sim/committed_tick.h \
	src/sim/committed_tick_new.h \
	src/sim/definitions.c src/sim/definitions.h \
	src/sim/errand.c src/sim/errand.h \
	src/sim/errand_json.c src/sim/errand_json.h \
	src/sim/events.c src/sim/events.h \
	src/sim/footing.c src/sim/footing.h \
	src/sim/free_walk.c src/sim/free_walk.h \
	src/sim/gates.c src/sim/gates.h \
	src/sim/goal.c src/sim/goal.h \
	src/sim/input.c src/sim/input.h \
	src/sim/inputs.c \
	src/sim/motion.c src/sim/motion.h \
	src/sim/npc.c src/sim/npc.h \
	src/sim/npc_commands.c \
	src/sim/npc_mind.h \
	src/sim/npc_pursuit.c \
	src/sim/npc_senses.c \
	src/sim/npc_settings.c \
	src/sim/occupancy.c src/sim/occupancy.h \
	src/sim/places.c src/sim/places.h \
	src/sim/planner.c src/sim/planner.h \
	src/sim/private_data.c src/sim/private_data.h \
	src/sim/profile.c src/sim/profile.h \
	src/sim/props.c src/sim/props.h \
	src/sim/reach.c src/sim/reach.h \
	src/sim/records.c src/sim/records.h \
	src/sim/refusal.c src/sim/refusal.h \
	src/sim/refusal_removal.c \
	src/sim/refused_actors.c src/sim/refused_actors.h \
	src/sim/route_review.c \
	src/sim/rules.h \
	src/sim/sim.c src/sim/sim.h \
	src/sim/state.h \
	src/sim/tick.c src/sim/tick.h \
	src/sim/tile_walk.c src/sim/tile_walk.h \
	src/sim/tiles.c src/sim/tiles.h \
	src/sim/world_commands.c
