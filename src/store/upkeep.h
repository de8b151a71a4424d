/* Housekeeping that must never run on a tick's connection. Any server may do it. */
#ifndef WAYSTONE_STORE_UPKEEP_H
#define WAYSTONE_STORE_UPKEEP_H
#include "store/database.h"

MUST_CHECK bool upkeep_rotate_history(Database *database, double step_seconds, double event_seconds,
                                      Error *error);
MUST_CHECK bool upkeep_reroute_stray_commands(Database *database, Error *error);
MUST_CHECK bool upkeep_finish_deletions(Database *database, Error *error);
MUST_CHECK bool upkeep_forget_aged(Database *database, double token_seconds, double step_seconds,
                                   Error *error);
MUST_CHECK bool upkeep_settle_events(Database *database, Error *error);
MUST_CHECK bool upkeep_drop_unused_catalogs(Database *database, Error *error);

/* Carries out some of the removals that are due, and calls `removed`, if given, for each world once that is
 * committed. Lowers rest_seconds to when the next is due. */
MUST_CHECK bool upkeep_remove_worlds(Database *database, void (*removed)(void *context, const char *world),
                                     void *context, double *rest_seconds, Error *error);
#endif
