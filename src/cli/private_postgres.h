/* A PostgreSQL of our own, on the loopback address behind a password. It ends when the calling thread does.
 */
#ifndef WAYSTONE_CLI_PRIVATE_POSTGRES_H
#define WAYSTONE_CLI_PRIVATE_POSTGRES_H
#include "cli/data_folder.h"

typedef struct PrivatePostgres PrivatePostgres;

/* Creates the cluster in the folder, which it borrows, the first time. Returns once it takes connections. */
PrivatePostgres *private_postgres_start(const DataFolder *folder, Error *error);
void private_postgres_stop(PrivatePostgres *postgres); /* Waits, and frees it. Accepts NULL. */

/* Creates the database if it is absent. The name must need no escaping in a URL. The caller frees the URL. */
char *private_postgres_database(const PrivatePostgres *postgres, const char *name, Error *error);
#endif
