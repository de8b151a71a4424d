/* A client that sees a whole simulation, and fails the test if a tick misleads it. */
#ifndef WAYSTONE_TESTS_UNIT_SIM_WATCHER_H
#define WAYSTONE_TESTS_UNIT_SIM_WATCHER_H
#include "sim/sim.h"

typedef struct {
    Profile *profile; /* NULL unless it is present. */
    bool hidden;
    uint32_t map;
    Tile tile;
    Record record;
} WatchedBody;

typedef struct {
    Rules rules;
    Landscape *landscape; /* As the ticks have told it. */
    int64_t *revisions;
    ARRAY(WatchedBody) bodies; /* By record_id. */
} SimWatcher;

SimWatcher sim_watcher_new(Navigator *navigator, const Rules *rules, int64_t first_revision);
void sim_watcher_free(SimWatcher *watcher);

/* Checks that no revision is missing, that nothing public is about someone hidden, and that both versions of
 * the motion rule lead from each body's last record to where it really is. */
void sim_watcher_apply(SimWatcher *watcher, const Sim *sim, const Tick *tick);

const WatchedBody *sim_watcher_find(const SimWatcher *watcher,
                                    const char *id); /* NULL unless it is present. */
#endif
