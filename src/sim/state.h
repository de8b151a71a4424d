/* The inside of a simulation, for this folder alone. An actor is a character or an NPC. */
#ifndef WAYSTONE_SIM_STATE_H
#define WAYSTONE_SIM_STATE_H
#include "base/list.h"
#include "base/random.h"
#include "sim/sim.h"
#include "world/path_finder.h"

typedef struct {
    uint8_t *steps; /* A Facing each. */
    uint32_t count, next, capacity;
    Tile at;   /* Where the next step starts. */
    Tile goal; /* Where the last one ends. */
} Route;

typedef enum { ERRAND_NONE, ERRAND_WALK, ERRAND_FOLLOW, ERRAND_ACTION } ErrandKind;

/* Why an actor walks. */
typedef struct {
    ErrandKind kind;
    Tile requested; /* For a target: where it was at the last search. */
    bool nearest;
    Target target;
    char *action;
    int64_t command_id, input_number; /* Whom to tell how it ended. */
} Errand;

typedef struct Brain Brain;

typedef enum { UNSAVED_POSITION = 1, UNSAVED_ROW = 2, UNSAVED_PROFILE = 4, UNSAVED_SETTINGS = 8 } Unsaved;

typedef struct {
    Profile *profile;
    Brain *brain; /* NULL for a character. */
    int64_t character_no;
    Tile tile;
    uint32_t map, record_id;
    Facing facing;
    uint8_t unsaved;
    bool present, attached, frozen;
    bool departed, removed; /* It goes when the tick ends. */
    bool has_pending, record_forced;
    Direction held, tapped; /* A tap was let go before any tick saw it. */
    Direction direction;    /* Free motion: how the next tick moves it. */
    Route route;
    Link in_planner;
    Errand errand;
    Record record;
    int64_t present_until_tick;
    Change pending;     /* Its last move, kept until the tick's end, when its record is known. */
    size_t crossing_at; /* One past the index of that move's CHANGE_LEFT, or 0. */

    Point position, shadow; /* Free motion. The shadow is where clients have it. */
    Link in_map;
    AccessList access;
    int64_t sequence_token_no, last_sequence;
} Actor;

typedef struct {
    int64_t revision;
    Link characters;
} MapState;

typedef struct {
    Link unseen, slow; /* A search that is not quick waits its turn for the second finder. */
    PathFinder *quick_finder, *slow_finder;
    Actor *searching;
    IndexList barred;
    TileList goals;
} Planner;

struct Sim {
    Navigator *navigator;
    const Catalog *catalog;
    Rules rules;
    int64_t grace_ticks, ticks_a_second;
    Random random;
    Gates gates;
    Table worlds;

    Tick *tick;
    bool advanced; /* Whether this tick has moved everyone yet. */
    MapState *maps;
    ARRAY(Actor *) actors; /* By record_id; NULL where one is free. */
    IndexList free_record_ids;
    Table characters_by_no, characters_by_id, npcs_by_id;
    Planner planner;
    IndexList nearby; /* Scratch. */
};

static inline uint32_t route_left(const Route *route) {
    return route->count - route->next;
}

static inline bool actor_is_planning(const Actor *actor) {
    return link_is_listed(&actor->in_planner);
}

static inline bool actor_is_gone(const Actor *actor) {
    return actor->departed || actor->removed;
}

/* actor.c: where actors are, and who is told. */
Actor *actor_new(Sim *sim, Profile *profile, Tile tile, Facing facing); /* Takes the profile. */
void actor_free(Sim *sim, Actor *actor);
Actor *actor_find(const Sim *sim, Target target); /* NULL unless it is present. */
void actor_set_profile(Sim *sim, Actor *actor, Profile *profile);
void actor_appear(Sim *sim, Actor *actor);
void actor_disappear(Sim *sim, Actor *actor);
Change *actor_announce(Sim *sim, Actor *actor, ChangeKind kind);
Change *actor_announce_move(Sim *sim, Actor *actor, Status status);
void actor_flush_move(Sim *sim, Actor *actor);
void actor_step(Sim *sim, Actor *actor, Tile tile);
void actor_teleport(Sim *sim, Actor *actor, Tile tile);
bool actor_may_enter(Sim *sim, const Actor *actor, Tile tile);
Change *sim_announce(Sim *sim, ChangeKind kind, uint32_t map);

/* character.c: presence, and the characters row. */
void character_arrive(Sim *sim, Actor *actor);
void character_leave(Sim *sim, Actor *actor);
void character_check_presence(Sim *sim, Actor *actor);
void character_add_step(Sim *sim, const Actor *actor, StepKind kind, Tile previous, bool crossed);
void character_save(Sim *sim, Actor *actor);

/* events.c. Add further members of the data to the returned buffer, each after a comma, then end it. */
Buffer *event_begin(Sim *sim, const char *type, const Actor *actor);
void event_end(Sim *sim);
void event_add(Sim *sim, const char *type, const Actor *actor, const char *key, const char *text);
void event_command_done(Sim *sim, int64_t command_id, const char *character_id, const char *outcome);

/* places.c: areas and portals. A NULL tile is outside this world. */
void places_note_areas(Sim *sim, const Actor *actor, const Tile *from, const Tile *to);
void places_use_portal(Sim *sim, Actor *actor, Tile previous);
void places_depart(Sim *sim, Actor *actor, const char *world, json_t *arguments); /* Takes the arguments. */

/* errand.c */
void errand_start(Sim *sim, Actor *actor, Errand errand); /* Takes the errand's memory. */
void errand_end(Sim *sim, Actor *actor, Status status, Reason reason);
void errand_drop(Sim *sim, Actor *actor);                /* Replaced: no ending is announced. */
void errand_halt(Sim *sim, Actor *actor, Reason reason); /* Also ends held input. */
void errand_check(Sim *sim, Actor *actor); /* Ends it, or asks for a new route, if it is time to. */
bool errand_has_destination(const Errand *errand);
char *errand_to_json(const Errand *errand);
Errand errand_from_row(const CharacterRow *row);
void errand_free(Errand *errand);

/* planner.c */
void planner_request(Sim *sim, Actor *actor, bool keep_next_step);
void planner_cancel(Sim *sim, Actor *actor); /* Also clears the route. */
void planner_review_gate(Sim *sim, Actor *actor, const MapObject *gate);
void route_append(Route *route, const uint8_t *steps, size_t count, Tile goal);

/* tile_walk.c and free_walk.c: a tick's movement, and what the record should then say. */
void tile_walk_advance(Sim *sim, Actor *actor);
Direction tile_walk_direction(Sim *sim, const Actor *actor);
void free_walk_advance(Sim *sim, Actor *actor);
void free_walk_steer(Sim *sim, Actor *actor);
bool free_walk_fits(const Sim *sim, Point position);

/* records.c */
void record_reset(Sim *sim, Actor *actor, Direction direction);
void record_finish_tick(Sim *sim, Actor *actor);

/* npc.c */
void npc_think(Sim *sim, Actor *actor);
void npc_steer(Sim *sim, Actor *actor, const Tile *home, const json_t *settings);
NpcState npc_state(const Actor *actor);
NpcRow npc_save(Actor *actor);
void brain_free(Brain *brain);
#endif
