/* A small world that a test steps by hand. A SimWatcher checks each of its ticks.
 * JSON is written with single quotes. Characters are named by one letter, from "a" on. */
#ifndef WAYSTONE_TESTS_UNIT_SIM_RIG_H
#define WAYSTONE_TESTS_UNIT_SIM_RIG_H
#include "unit/sim_watcher.h"
#include "unit/unit.h"

typedef struct {
    ObjectKind kind;
    const char *name;
    Rect rect;
    const char *settings;
} RigObject;

typedef struct {
    const char *grid;   /* As for unit_catalog. */
    int32_t chunk_size; /* 4 by default. */
    RigObject objects[4];
    Rules rules;             /* Its name, its timing and its motion are filled in. */
    const char *definitions; /* May be NULL. */
} RigPlan;

typedef struct {
    Navigator *navigator;
    Rules rules;
    Sim *sim;
    SimWatcher watcher;
    Tick *tick;     /* The last one. */
    json_t *events; /* All so far: their data, with "type" and "who". */
    int64_t command_count, input_count;
} SimRig;

SimRig *sim_rig_new(RigPlan plan); /* Its first tick is finished. */
void sim_rig_free(SimRig *rig);

int64_t play_number_of(const char *id);
CharacterRow play_row(const char *id, int32_t x, int32_t y);       /* Of one who is present. */
void play_load(SimRig *rig, CharacterRow row);                     /* Frees the row. */
void play_join(SimRig *rig, const char *id, int32_t x, int32_t y); /* And commits that. */
void play_define(SimRig *rig, const char *definitions);

/* A NULL id is the world. The member `data` becomes the payload. Returns the command's id. */
PRINTF_LIKE(4)
int64_t play_command(SimRig *rig, const char *id, const char *kind, const char *arguments, ...);
void play_input(SimRig *rig, const char *id, Input input);
void play_walk(SimRig *rig, const char *id, int32_t x, int32_t y);
void play_hold(SimRig *rig, const char *id, int dx, int dy);
void play_act(SimRig *rig, const char *id, int64_t sequence, const char *name,
              const char *target); /* As token 7. */
void play_set_tiles(SimRig *rig, int32_t x, int32_t y, int32_t length, const char *terrain);

/* Each first finishes all searches. */
const Tick *play_commit(SimRig *rig); /* Between steps. */
const Tick *play_step(SimRig *rig, int count);

Tile play_tile(const SimRig *rig, const char *id);
size_t play_count_events(const SimRig *rig, const char *members); /* Those that have all these members. */
bool play_has_outcome(const SimRig *rig, int64_t command_id, const char *outcome);

/* In the last tick. The second gives the last of them, or NULL. */
size_t play_count_changes(const SimRig *rig, ChangeKind kind);
const Change *play_change(const SimRig *rig, ChangeKind kind);
const char *play_text(const SimRig *rig, const Change *change);

#define ASSERT_AT(rig, id, tile_x, tile_y)                                                                   \
    ck_assert_msg(tile_equal(play_tile(rig, id), (Tile){tile_x, tile_y}), "%s is at %d,%d", id,              \
                  play_tile(rig, id).x, play_tile(rig, id).y)
#endif
