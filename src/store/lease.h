/* A server's lease, and its view of all worlds and servers. All on the one connection that also listens. */
#ifndef WAYSTONE_STORE_LEASE_H
#define WAYSTONE_STORE_LEASE_H
#include "base/array.h"
#include "store/database.h"

#include <stdatomic.h>
#include <stdint.h>

enum { LEASE_SECONDS = 3 };

typedef struct {
    char *world;
    int32_t world_no;
    int64_t catalog_version;
    bool free_motion, open_to_guests, has_commands;
    int64_t owner_id; /* 0 if no live server has it. */
    char *owner_url;
    /* How many worlds the least busy other server that would take it has; -1 if none would. */
    int64_t least_other_load;
    int64_t claimant_id, epoch; /* The last to take it, alive or not; 0 if it was handed back. */
} WorldEntry;

/* Never changed once made, so threads share it by counting references. */
typedef struct {
    atomic_uint references;
    ARRAY(WorldEntry) worlds; /* In the order of their first import. */
    double oldest_transaction_seconds, oldest_snapshot_age;
    double lease_ends_at; /* By clock_seconds(), at the earliest. */
} Directory;

Directory *directory_retain(Directory *directory);
void directory_release(Directory *directory); /* Accepts NULL. */
const WorldEntry *directory_find(const Directory *directory, const char *world);

typedef struct {
    int64_t server_id;
    const char *url;
    const char *const *worlds; /* That it would take; all if world_count is 0. */
    size_t world_count;
    bool leaving; /* It takes no more. */
} Lease;

/* For each new connection: listens, and takes the lock that shows this server to be alive. */
MUST_CHECK bool lease_begin(const Lease *lease, Database *database, Error *error);
MUST_CHECK bool lease_is_durable(Database *database, bool *fsync_is_on, Error *error);

Directory *lease_renew(const Lease *lease, Database *database, Error *error);
MUST_CHECK bool lease_announce(Database *database, Error *error); /* Has every server look again. */

int lease_socket(Database *database);
/* The payload of the next wake-up that has arrived, for the caller to free; NULL if there is none. */
char *lease_next_notice(Database *database);
#endif
