/* The worlds and who serves them, as one renewal of the lease saw it. */
#ifndef WAYSTONE_STORE_DIRECTORY_H
#define WAYSTONE_STORE_DIRECTORY_H
#include "base/array.h"
#include "base/table.h"

#include <stdatomic.h>
#include <stdbool.h>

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
    Table by_name;
    double oldest_transaction_seconds, oldest_snapshot_age;
    double lease_ends_at; /* By clock_seconds(), at the earliest. */
} Directory;

Directory *directory_retain(Directory *directory);
void directory_release(Directory *directory); /* Accepts NULL. */
const WorldEntry *directory_find(const Directory *directory, const char *world);
bool directory_lease_has_ended(const Directory *directory);
#endif
