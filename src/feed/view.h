/* The world as last committed. For this folder alone. */
#ifndef WAYSTONE_FEED_VIEW_H
#define WAYSTONE_FEED_VIEW_H
#include "base/list.h"
#include "feed/scenery.h"
#include "feed/viewer.h"

/* How a character's walk ended, kept until it next moves. */
typedef struct {
    Change change;
    uint64_t serial;
    int64_t tick;
} WalkEnding;

/* What only a character's own clients are told, or are answered from. */
typedef struct {
    bool frozen, busy;
    double muted_until;
    int64_t sequence_token_no, last_sequence, action_sequence;
    AccessList access;
    PrivateValues values;
    ActionResults results;
} OwnState;

typedef struct Occupant {
    VisibleActor visible;
    WalkEnding *ending;
    uint32_t map;
    Link in_map;
    Viewer *viewer;
    OwnState *own; /* NULL for an NPC. */
} Occupant;

typedef struct {
    Link occupants, watchers;
    Scenery *scenery; /* NULL while it is as imported. */
    int64_t revision;
    int64_t told[DETAIL_COUNT];         /* The last revision that watchers of each detail heard of. */
    uint64_t told_serial[DETAIL_COUNT]; /* And its page. */
    uint64_t changed_serial;            /* Of the last page that has changes of it, */
    uint32_t changes_at;                /* and its place in that page's maps. */
} MapView;

/* Returns whom a change on a map is about, or NULL. One who leaves stays until view_finish_change. */
Occupant *view_apply(Feed *feed, const CommittedTick *tick, const Change *change);
void view_finish_change(Feed *feed, const Change *change);
/* Takes a restated CHANGE_MOVED, whose record's tick is the one in which the walk ended. */
void view_restore_ending(Feed *feed, const Change *move);
void view_apply_status(Feed *feed, const CommittedTick *tick, const CharacterStatus *status);
/* The hidden too. Borrows the profiles. */
void view_list(const Feed *feed, uint32_t map, VisibleActors *visible_actors);
void view_free(Feed *feed);
#endif
