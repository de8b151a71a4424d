/* A server's lease, and its view of all worlds and servers. All on the one connection that also listens. */
#ifndef WAYSTONE_STORE_LEASE_H
#define WAYSTONE_STORE_LEASE_H
#include "store/database.h"
#include "store/directory.h"

enum { LEASE_SECONDS = 3 };

typedef struct {
    int64_t server_id;
    const char *url;
    const char *const *worlds; /* That it would take; all if world_count is 0. */
    size_t world_count;
    bool leaving; /* It takes no more. */
    bool is_edge; /* It never takes any. */
    /* If not NULL, more worlds have commands than one directory lists, and the next goes on from this one. */
    char *commanded_after;
} Lease;

/* For each new connection: listens, and takes the lock that shows this server to be alive. */
MUST_CHECK bool lease_begin(const Lease *lease, Database *database, Error *error);
MUST_CHECK bool lease_is_durable(Database *database, bool *fsync_is_on, Error *error);

typedef ARRAY(const char *) AskedWorlds;

Directory *lease_renew(Lease *lease, Database *database, const AskedWorlds *asked, Error *error);
/* A directory of these worlds alone, which says nothing of the lease, the servers or their loads. */
Directory *lease_look_up(const Lease *lease, Database *database, const AskedWorlds *asked, Error *error);
#endif
