/* The worlds that need looking after and who serves them, as one renewal of the lease saw it. It has every
 * imported world, but a created one only if it has work, has lost its server, or was asked about. */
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
    /* How many imported worlds the least busy other server that would take it has; -1 if none would. */
    int64_t least_other_load;
    int64_t claimant_id, epoch; /* The last to take it, alive or not; 0 if it was handed back. */
    bool is_created, sleeps, is_awake;
    bool is_covered;      /* This server would take it. */
    int64_t preferred_id; /* The server that should, if it was created. */
} WorldEntry;

typedef struct {
    int64_t server_id;
    char *url;
} LiveServer;

/* Never changed once made, so threads share it by counting references. */
typedef struct {
    atomic_uint references;
    ARRAY(WorldEntry) worlds; /* The oldest first. */
    Table by_name;
    ARRAY(LiveServer) servers;
    int64_t highest_world_no;
    double oldest_transaction_seconds, oldest_snapshot_age;
    double lease_ends_at; /* By clock_seconds(), at the earliest. */
} Directory;

/* What the database says of one world, which the directory may not list. */
typedef struct {
    bool exists;
    bool opens_on_request; /* It sleeps or was created, and some server would take it. */
    int64_t claimant_id;
} WorldPlace;

Directory *directory_retain(Directory *directory);
void directory_release(Directory *directory); /* Accepts NULL. */
const WorldEntry *directory_find(const Directory *directory, const char *world);
const char *directory_server_url(const Directory *directory, int64_t server_id); /* NULL unless it is live. */
bool directory_lease_has_ended(const Directory *directory);
#endif
