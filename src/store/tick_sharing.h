/* Writes a heavy tick on several connections at once, since one transaction can use only one core. The README
 * says why that is safe. For this folder alone. */
#ifndef WAYSTONE_STORE_TICK_SHARING_H
#define WAYSTONE_STORE_TICK_SHARING_H
#include "store/tick_commit.h"

/* The tick commits on `database`, and then the spares commit their shares of its plain steps' rows. After a
 * failure the tick may be stored without those, but only if *in_doubt was set. */
MUST_CHECK bool tick_write_shared(const Tenure *tenure, Database *database, const Spares *spares,
                                  const Tick *tick, bool *in_doubt, Error *error);

/* For a tick that is stored: writes all those rows, whether or not they were written before. */
MUST_CHECK bool tick_rewrite_shares(const Tenure *tenure, Database *database, const Tick *tick, Error *error);
#endif
