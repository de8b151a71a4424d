/* The database connections that workers share, so that many worlds need not mean many connections. */
#ifndef WAYSTONE_OWNER_CONNECTIONS_H
#define WAYSTONE_OWNER_CONNECTIONS_H
#include "runtime/settings.h"
#include "store/database.h"

typedef struct Connections Connections;

Connections *connections_new(const Settings *settings);
void connections_free(Connections *connections);

Database *connections_take(Connections *connections, Error *error); /* Waits while all are in use. */
/* While all are in use, returns NULL at once and leaves the error alone. */
Database *connections_take_spare(Connections *connections, Error *error);
void connections_give_back(Connections *connections, Database *database);
#endif
