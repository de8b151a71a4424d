#include "store/database_create.h"

#include "store/statement.h"

#define DUPLICATE_DATABASE "42P04"

bool database_create(Database *database, const char *name, Error *error) {
    char *quoted = PQescapeIdentifier(database_connection(database), name, strlen(name));
    if (!quoted)
        return FAIL(error, "cannot name a database \"%s\"", name);
    char *sql = text_format("CREATE DATABASE %s", quoted);
    bool exists = database_script(database, sql, error) || !strcmp(error->sqlstate, DUPLICATE_DATABASE);
    free(sql);
    PQfreemem(quoted);
    return exists;
}
