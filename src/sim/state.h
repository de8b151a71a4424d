/* The state of a simulation, for this folder alone. An actor is a character or an NPC. */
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

typedef struct Npc Npc;

typedef enum {
    UNSAVED_STEP = 1,
    UNSAVED_POSITION = 2,
    UNSAVED_ROW = 4,
    UNSAVED_PROFILE = 8,
    UNSAVED_SETTINGS = 16
} Unsaved;

typedef struct {
    Profile *profile;
    Npc *npc; /* NULL for a character. */
    int64_t character_no;
    Tile tile;
    uint32_t map, record_id;
    Facing facing;
    uint8_t unsaved;
    bool present, attached, frozen;
    bool departed, removed; /* It goes when the tick ends. */
    bool has_pending, record_forced;
    bool named_by_event;    /* In this tick. */
    Direction held, tapped; /* A tap was let go before any tick saw it. */
    Direction direction;    /* Free motion: how the next tick moves it. */
    Route route;
    Link in_planner;
    Errand errand;
    Record record;
    int64_t present_until_tick;
    Change pending;     /* Its last move, kept until the tick's end, when its record is known. */
    size_t crossing_at; /* One past the index of that move's CHANGE_LEFT, or 0. */

    PixelPosition position, shadow; /* Free motion. The shadow is where clients have it. */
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
    int64_t first_revision, grace_ticks, ticks_a_second;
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
#endif
