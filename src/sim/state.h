/* The state of a simulation, for this folder alone. An actor is a character or an NPC. */
#ifndef WAYSTONE_SIM_STATE_H
#define WAYSTONE_SIM_STATE_H
#include "base/list.h"
#include "base/random.h"
#include "sim/occupancy.h"
#include "sim/sim.h"
#include "world/path_finder.h"

typedef struct {
    uint8_t *steps; /* A Facing each. */
    uint32_t count, next, capacity;
    Tile at;   /* Where the next step starts. */
    Tile goal; /* Where the last one ends. */
} Route;

typedef enum { ERRAND_NONE, ERRAND_WALK, ERRAND_FOLLOW, ERRAND_ACTION } ErrandKind;

/* How near a target is near enough: |dx| + |dy|. */
typedef struct {
    uint8_t tiles;
    bool needs_sight;
} Reach;

/* An action that has not happened yet. */
typedef struct {
    char *name;    /* NULL if an older release stored it. */
    char *members; /* Of its event, as JSON. */
    int64_t token_no, sequence;
    int64_t earlier_token_no, earlier_sequence; /* The character's last, before this one took its place. */
} Action;

/* Why an actor walks. */
typedef struct {
    ErrandKind kind;
    Tile requested; /* For a target: where it was at the last search. */
    bool nearest;
    bool has_reach; /* Otherwise it ends on or beside its target. */
    Reach reach;
    Target target;
    Action *action;
    int64_t command_id, input_number; /* Whom to tell how it ended. */
} Errand;

typedef struct Npc Npc;

typedef enum { TURN_OVER, TURN_WANTED, TURN_QUEUED } Turn;

/* An actor among bodies that block. */
typedef struct {
    uint32_t waited_ticks; /* For its next step. */
    uint8_t closed_ticks;  /* In a row, in which bodies with no walk closed its way. */
    uint8_t turn, facing;  /* Of the step that it wants. */
    bool pushes : 1;       /* It holds a direction, and not against a wall. */
    bool is_in_stuck_ring : 1;
} Body;

typedef enum {
    UNSAVED_STEP = 1,
    UNSAVED_POSITION = 2,
    UNSAVED_ROW = 4,
    UNSAVED_PROFILE = 8,
    UNSAVED_SETTINGS = 16,
    UNSAVED_COOLDOWN = 32
} Unsaved;

typedef struct {
    Profile *profile;
    Npc *npc; /* NULL for a character. */
    int64_t character_no;
    Tile tile;
    uint32_t map, record_id;
    Facing facing;
    uint8_t unsaved;
    MovementId movement;
    uint8_t steps_left; /* That it may still take in this tick of a tile world. */
    uint16_t speed;
    int32_t gained; /* Towards its next step in a tile world, in thousandths. */
    bool present, attached, frozen, hidden;
    bool touched;           /* It is in the simulation's list of that name. */
    bool held_up;           /* A body kept it from its last step. */
    bool departed, removed; /* It goes when the tick ends. */
    bool has_pending, record_forced;
    bool named_by_event;    /* In this tick. */
    bool route_is_stale;    /* It walks on by its route until the planner has time for a new one. */
    Direction held, tapped; /* A tap was let go before any tick saw it. */
    Direction direction;    /* Free motion: how the next tick moves it. */
    Body body;
    Route route;
    AccessList access;
    Link in_planner;
    Errand errand;
    Record record;
    int64_t present_until_tick;
    Change pending;        /* Its last move, kept until the tick's end, when its record is known. */
    size_t crossing_at;    /* One past the index of that move's CHANGE_LEFT, or 0. */
    uint32_t fitting_step; /* Its last step of this tick, from 1, if that only made it fit the world. */

    PixelPosition position; /* Free motion. */
    /* Where clients have it: those of the first release, and those who know of speed and terrain. */
    PixelPosition plain_shadow, shadow;
    int32_t shadow_gained;  /* What the second kind think that it has gained, in a tile world. */
    uint32_t search_slices; /* That it has had of late. */
    int64_t last_search_tick;
    Link in_map;
    int64_t sequence_token_no, last_sequence;
    double muted_until;
    Cooldowns cooldowns;
    PrivateValues private_values;
    ActionResults results;
} Actor;

typedef ARRAY(Actor *) ActorList;

typedef struct {
    int64_t revision;
    Link characters, others; /* The others are NPCs and hidden characters. */
} MapState;

/* Each long search that is under way holds a large workspace. */
enum { LONG_SEARCHES = 3 };

typedef struct {
    PathFinder *finder;
    Actor *actor; /* NULL if it is free. */
} LongSearch;

typedef struct {
    Link unseen;           /* Those who have had no search yet. */
    Link waiting, running; /* Those whose search is long. */
    Link stale;            /* Those whose route a change has spoiled further on. They come last. */
    PathFinder *quick_finder;
    LongSearch searches[LONG_SEARCHES];
    uint32_t turn;
    TileList goals;
} Planner;

/* What changes of tiles, definitions and movements have left to be done. */
typedef struct {
    size_t announced_runs; /* Of the tick's tile_runs. */
    ActorList misplaced;   /* Their movement has changed. */
    bool costs_changed;    /* A definition has, so anyone may be misplaced. */
    TileList changed;      /* Since the last step. */
    bool all_routes_in_doubt;
    ARRAY(size_t) name_ends; /* By TerrainId: one past its name's place in the tick's texts, or 0. */
    TerrainId last_terrain;  /* That was looked up by name. */
} TileChanges;

typedef struct {
    Table by_id, triggers_by_tile;
} Props;

typedef struct {
    Occupancy occupancy;
    ActorList walkers, queue, held_up; /* Scratch. */
} Bodies;

typedef struct {
    char *name;
    bool exists;
} PortalWorld;

struct Sim {
    Landscape *landscape;
    const Catalog *catalog;
    Rules rules;
    Definitions *definitions; /* NULL until they are set. */
    int64_t first_revision, grace_ticks, ticks_a_second;
    double now; /* Unix seconds. */
    Random random;
    Gates gates;
    IndexList locked_doors; /* The locked gates that block sight. */
    ARRAY(PortalWorld) portal_worlds;
    TileChanges tiles;
    Props props;
    Bodies bodies;

    Tick *tick;
    bool advanced; /* Whether this tick has moved everyone yet. */
    bool wants_commit;
    bool was_visited; /* Whether a character has been present since the world was last found empty. */
    size_t present_count, unfinished_commands;
    struct {
        size_t changes, moves, steps;
    } last_step_sizes;
    MapState *maps;
    ActorList actors;  /* By record_id; NULL where one is free. */
    ActorList touched; /* All whom a commit between steps must look at. */
    IndexList free_record_ids;
    Table characters_by_no, characters_by_id, npcs_by_id;
    Planner planner;
    IndexList nearby, barred; /* Scratch. */
};

/* The number of the step that is being made, or else of the next one. */
static inline int64_t sim_coming_step(const Sim *sim) {
    return sim->tick->number + !sim->tick->is_step;
}

/* Call it for any change to an actor between steps. Announcing a change or planning a walk does so. */
static inline void actor_touch(Sim *sim, Actor *actor) {
    if (sim->tick->is_step || actor->touched)
        return;
    actor->touched = true;
    *ARRAY_ADD(&sim->touched) = actor;
}

/* Whether it moves by the rule of the first release, which knows nothing of speed and terrain. */
static inline bool actor_moves_plainly(const Sim *sim, const Actor *actor) {
    return actor->speed == SPEED_NORMAL && !landscape_revision(sim->landscape) && !sim->catalog->terrain;
}

static inline uint32_t route_left(const Route *route) {
    return route->count - route->next;
}

static inline bool actor_is_planning(const Actor *actor) {
    return link_is_listed(&actor->in_planner) && !actor->route_is_stale;
}

static inline bool actor_is_gone(const Actor *actor) {
    return actor->departed || actor->removed;
}
#endif
