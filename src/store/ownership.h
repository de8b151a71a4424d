/* One server's ownership of one world. One thread at a time uses it. */
#ifndef WAYSTONE_STORE_OWNERSHIP_H
#define WAYSTONE_STORE_OWNERSHIP_H
#include "sim/rules.h"
#include "store/database.h"

typedef struct {
    const char *world;
    int64_t server_id, epoch;
    int64_t tick, commit_no, highest_revision; /* As last committed. */
    int64_t placed_version;                    /* The catalog_version that all characters and NPCs fit. */

    bool falls_asleep; /* Its release leaves it asleep, and no server takes it until it is woken. */
    bool is_removed;   /* A claim found that the world is gone, or that its name is now another's. */

    Rules rules;
    const Catalog *catalog; /* Borrowed, */
    const int32_t *map_nos; /* as these are. By map index. */
} Ownership;

/* Once for each new connection that ticks will use. */
MUST_CHECK bool ownership_prepare_connection(Database *database, Error *error);

typedef struct {
    Ownership *ownership;
    bool owned;                            /* If so, the stored tick is final. */
    int64_t stored_tick, stored_commit_no; /* 0 and INT64_MAX if the world was removed. */
    bool tick_is_ours;                     /* This server committed it. */
    bool tick_is_whole;                    /* Every row of it is stored. */
} Claim;

/* Takes each world under a new epoch, unless another server has it, and fills in the rest of its claim. With
 * only_if_mine it never takes back what another server has held since, and changes only the ownership's
 * epoch. */
MUST_CHECK bool ownerships_claim(Database *database, Claim *claims, size_t count, bool only_if_mine,
                                 int lock_timeout_ms, Error *error);
MUST_CHECK bool ownerships_release(Database *database, Ownership *const *ownerships, size_t count,
                                   Error *error);
#endif
