/* The database connections that tick threads share, so that many worlds need not mean many connections. */
#ifndef WAYSTONE_SERVER_CONNECTIONS_H
#define WAYSTONE_SERVER_CONNECTIONS_H
#include "server/settings.h"
#include "store/database.h"

typedef struct Connections Connections;

Connections *connections_new(const Settings *settings);
void connections_free(Connections *connections);

Database *connections_take(Connections *connections, Error *error); /* Waits while all are in use. */
Database *connections_take_spare(Connections *connections);         /* NULL if none can be had at once. */
void connections_give_back(Connections *connections, Database *database);
#endif
