/* What the npc files share. */
#ifndef WAYSTONE_SIM_NPC_MIND_H
#define WAYSTONE_SIM_NPC_MIND_H
#include "sim/npc.h"

typedef enum {
    BEHAVIOR_STATIC,
    BEHAVIOR_WANDER,
    BEHAVIOR_PATROL,
    BEHAVIOR_CHASE,
    BEHAVIOR_FLEE,
    BEHAVIOR_ESCORT
} Behavior;

/* All that must outlast a restart, but for the columns of its row. */
typedef struct {
    Behavior behavior;
    int32_t wander_radius, sight_range, leash_range, repeat_ms;
    Reach reach;
    bool has_reach, notices, durable;
    bool tells_own_tile; /* It has a setting that the first release lacked. */
    double idle_chance;
    Target target;           /* That the game chose. */
    int64_t move_command_id; /* Of a move_npc that has not ended, or 0. */
    Tile move_to;
    TileList patrol;
    char *json;
} NpcSettings;

typedef struct {
    Profile *profile;
    Tile tile;
    uint32_t map;
} NoticedCharacter;

struct Npc {
    NpcState state;
    Tile home;
    int64_t rest_until_tick;
    NpcSettings settings;
    size_t next_waypoint;
    Tile set_off_from; /* When it last started for home. */
    Target quarry;     /* Whom it chases or flees, while it does. */
    Tile last_seen;
    int64_t caught_no; /* Caught once, until it gets away. A character's number, or for an NPC below 0. */
    double next_catch_ms;
    ARRAY(NoticedCharacter) noticed;
};

/* ---- npc_settings.c ---- */

void npc_settings_read(NpcSettings *settings, const json_t *object); /* Replaces them. */
void npc_settings_free(NpcSettings *settings);
Profile *npc_profile(const char *id, const json_t *settings);
bool npc_settings_interrupt(const json_t *changes); /* Whether it must drop what it is doing for them. */

/* Lays the members over its settings; a null removes one. If clients can see them, they are told. */
void npc_change_settings(Sim *sim, Actor *actor, const json_t *changes, bool are_visible);

/* ---- npc.c ---- */

void npc_set_state(Sim *sim, Actor *actor, NpcState state);
bool npc_can_reach(Sim *sim, const Actor *actor, Tile tile);
void npc_walk_to(Sim *sim, Actor *actor, Tile tile);
void npc_go_home(Sim *sim, Actor *actor);

/* ---- npc_senses.c ---- */

bool npc_sees(const Sim *sim, const Actor *actor, const Actor *other, int32_t within);

/* The nearest character that it sees within its sight range, of those that pass the test, if there is one. */
typedef bool QuarryTest(Sim *sim, const Actor *actor, const Actor *character);
Actor *npc_nearest(Sim *sim, const Actor *actor, QuarryTest *test);

void npc_notice(Sim *sim, Actor *actor); /* Raises npc_noticed and npc_lost. */
void npc_forget(Npc *npc);               /* Everyone that it noticed, with no event. */
void npc_tell(Sim *sim, const char *type, Actor *actor, Actor *other);

/* ---- npc_pursuit.c ---- */

bool npc_pursue_target(Sim *sim, Actor *actor); /* Starts to chase or escort the game's choice, if it can. */
void npc_look_for_prey(Sim *sim, Actor *actor);
void npc_chase(Sim *sim, Actor *actor);
void npc_escort(Sim *sim, Actor *actor);
bool npc_flee(Sim *sim, Actor *actor); /* False if it has nobody to flee. */
#endif
