#ifndef WAYSTONE_STORE_MIGRATE_H
#define WAYSTONE_STORE_MIGRATE_H
#include "store/database.h"

/* Applies pending migrations, and replaces the functions and views if they changed, in one transaction.
 * Then mends rights and sequences. Refuses a schema that is newer than this program. */
MUST_CHECK bool migrate(Database *database, Error *error);

/* How many this program knows. A server works only while the database has just those. */
int migration_count(void);
#endif
