/* Writes a heavy tick on several connections at once, since one transaction can use only one core. The README
 * says why that is safe. For this folder alone. */
#ifndef WAYSTONE_STORE_TICK_SHARING_H
#define WAYSTONE_STORE_TICK_SHARING_H
#include "store/tick_commit.h"

/* The tick commits on the main connection, and then the spares commit their shares of its plain steps' rows.
 * After a failure the tick may be stored without those, but only if its outcome is marked unknown. */
MUST_CHECK bool tick_write_shared(const CommitMeans *means, Commit *commit, Error *error);

/* After a claim: writes the rows that a stored tick may lack. *is_whole is false if its history has aged. */
MUST_CHECK bool tick_finish_shared(const Ownership *ownership, Database *database, bool *is_whole,
                                   Error *error);
#endif
