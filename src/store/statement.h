/* Parameterised SQL: the one way that this folder talks to PostgreSQL. */
#ifndef WAYSTONE_STORE_STATEMENT_H
#define WAYSTONE_STORE_STATEMENT_H
#include "base/buffer.h"
#include "store/database.h"

#include <libpq-fe.h>

enum { STATEMENT_MAX_PARAMETERS = 20 };

typedef struct {
    const char *sql; /* Static: a connection prepares it once, and knows it by its address. */
    bool binary_result;
    PGresult *result;

    int count;
    Buffer values[STATEMENT_MAX_PARAMETERS]; /* NULL data is SQL's null. */
    int formats[STATEMENT_MAX_PARAMETERS];
    const char *column_types;
    int first_column, next_column;
    uint32_t row_count;
} Statement;

/* Each adds the next parameter. */
void statement_text(Statement *statement, const char *text); /* NULL is null. */
void statement_integer(Statement *statement, int64_t value);
void statement_real(Statement *statement, double value);
void statement_bytes(Statement *statement, const void *bytes, size_t size);

/* Adds the last parameters: an array for each letter (b boolean, 2 4 8 integers of that size, f float8,
 * t text, x bytea). The cell functions then fill them a row at a time. */
void statement_columns(Statement *statement, const char *types);
void cell_integer(Statement *statement, int64_t value); /* Also for booleans. */
void cell_real(Statement *statement, double value);
void cell_bytes(Statement *statement, const void *bytes, size_t size); /* NULL is null, in any column. */
void cell_text(Statement *statement, const char *text);

void statements_free(Statement *statements, size_t count);

/* Runs statements in one round trip and, outside BEGIN, as one transaction. Fills each one's result. */
MUST_CHECK bool database_run(Database *database, Statement *statements, size_t count, Error *error);
/* Runs and frees one statement. The caller clears the result; NULL on failure. */
PGresult *database_query(Database *database, Statement *statement, Error *error);
/* The same, for statements whose results are not needed. */
MUST_CHECK bool database_execute(Database *database, Statement *statement, Error *error);
MUST_CHECK bool database_execute_all(Database *database, Statement *statements, size_t count, Error *error);
/* Several statements in one text, with no parameters. */
MUST_CHECK bool database_script(Database *database, const char *sql, Error *error);
/* Ends a transaction that BEGIN started: commits it if `done`, else rolls it back and returns false. */
MUST_CHECK bool database_finish(Database *database, bool done, Error *error);
PGconn *database_connection(Database *database);

/* Fields of a result in text form. */
const char *field_text(const PGresult *result, int row, int column); /* NULL for null. */
int64_t field_integer(const PGresult *result, int row, int column);  /* 0 for null. */
int32_t field_int32(const PGresult *result, int row, int column);
double field_real(const PGresult *result, int row, int column);
bool field_boolean(const PGresult *result, int row, int column);
#endif
