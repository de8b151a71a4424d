/* Limits how many guests one address may make in a minute. A zeroed one has counted none. */
#ifndef WAYSTONE_ROUTES_GUEST_LIMIT_H
#define WAYSTONE_ROUTES_GUEST_LIMIT_H
#include "base/table.h"
#include "session/clients.h"

typedef struct {
    Table counts_by_address;
    double counted_since;
} GuestLimit;

/* Counts one more, and tells the other servers on the bus. Refuses the request if it returns false. */
bool guest_limit_admit(GuestLimit *limit, const Clients *clients, Request *request);
void guest_limit_count_other(void *limit, const char *address, size_t size); /* For BusCalls. */
void guest_limit_free(GuestLimit *limit);
#endif
