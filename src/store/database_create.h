#ifndef WAYSTONE_STORE_DATABASE_CREATE_H
#define WAYSTONE_STORE_DATABASE_CREATE_H
#include "store/database.h"

/* Creates another database in the same cluster, unless it exists. */
MUST_CHECK bool database_create(Database *database, const char *name, Error *error);
#endif
