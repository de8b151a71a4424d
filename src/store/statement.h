/* Parameterised SQL: the one way that this folder talks to PostgreSQL.
 *
 * A statement names its parameters, as in "WHERE world = $world", and they are bound by name and with their
 * type. So their order does not matter; a name that is not bound, or not used, fails the statement;
 * PostgreSQL refuses a type that does not fit; and the compiler refuses an element for an array of another
 * type. */
#ifndef WAYSTONE_STORE_STATEMENT_H
#define WAYSTONE_STORE_STATEMENT_H
#include "base/array.h"
#include "base/buffer.h"
#include "store/database.h"

#include <endian.h>
#include <libpq-fe.h>

enum { STATEMENT_MAX_PARAMETERS = 24 };

typedef struct {
    const char *name; /* Static. */
    Oid type;
    bool is_binary, is_array;
    uint32_t length; /* Of an array. */
    Buffer value;    /* NULL data is SQL's null. */
} Parameter;

typedef struct {
    const char *sql; /* Static: a connection prepares it once, and knows it by its address. */
    bool binary_result;
    PGresult *result;
    int count;
    Parameter parameters[STATEMENT_MAX_PARAMETERS];
} Statement;

typedef ARRAY(Statement) Statements;

Statement *statements_add(Statements *list, const char *sql); /* Valid until the next is added. */
void statements_free(Statement *statements, size_t count);

void bind_text(Statement *statement, const char *name, const char *text); /* NULL is null, */
void bind_json(Statement *statement, const char *name, const char *json); /* as here. */
void bind_boolean(Statement *statement, const char *name, bool value);
void bind_int32(Statement *statement, const char *name, int32_t value);
void bind_int64(Statement *statement, const char *name, int64_t value);
void bind_real(Statement *statement, const char *name, double value);
void bind_bytes(Statement *statement, const char *name, const void *bytes, size_t size);

/* Arrays are bound empty, and then filled through these handles. */
#define ARRAY_HANDLE                                                                                         \
    struct {                                                                                                 \
        Parameter *parameter;                                                                                \
    }
typedef ARRAY_HANDLE BooleanArray;
typedef ARRAY_HANDLE Int32Array;
typedef ARRAY_HANDLE Int64Array;
typedef ARRAY_HANDLE RealArray;
typedef ARRAY_HANDLE TextArray;
typedef ARRAY_HANDLE BytesArray;

BooleanArray bind_booleans(Statement *statement, const char *name);
Int32Array bind_int32s(Statement *statement, const char *name);
Int64Array bind_int64s(Statement *statement, const char *name);
RealArray bind_reals(Statement *statement, const char *name);
TextArray bind_texts(Statement *statement, const char *name);
BytesArray bind_byte_strings(Statement *statement, const char *name);

/* For the functions below. NULL bytes are null. */
static inline void parameter_add_element(Parameter *array, const void *bytes, size_t size) {
    uint32_t length = htobe32(bytes ? (uint32_t)size : UINT32_MAX);
    char *element = buffer_extend(&array->value, sizeof length + (bytes ? size : 0));
    memcpy(element, &length, sizeof length);
    if (bytes)
        memcpy(element + sizeof length, bytes, size);
    array->length++;
}

#define ADD_NULL(array) parameter_add_element((array).parameter, NULL, 0)

static inline void add_boolean(BooleanArray array, bool value) {
    parameter_add_element(array.parameter, &(uint8_t){value}, 1);
}

static inline void add_int32(Int32Array array, int32_t value) {
    parameter_add_element(array.parameter, &(uint32_t){htobe32((uint32_t)value)}, sizeof value);
}

static inline void add_int64(Int64Array array, int64_t value) {
    parameter_add_element(array.parameter, &(uint64_t){htobe64((uint64_t)value)}, sizeof value);
}

static inline void add_int64_if(Int64Array array, int64_t value, bool is_known) {
    if (is_known)
        add_int64(array, value);
    else
        ADD_NULL(array);
}

static inline void add_real(RealArray array, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    parameter_add_element(array.parameter, &(uint64_t){htobe64(bits)}, sizeof bits);
}

static inline void add_text(TextArray array, const char *text) {
    parameter_add_element(array.parameter, text, text ? strlen(text) : 0);
}

static inline void add_bytes(BytesArray array, const void *bytes, size_t size) {
    parameter_add_element(array.parameter, bytes, size);
}

/* For database.c. The first gives SQL with numbered parameters, for the caller to free. */
char *statement_numbered_sql(const Statement *statement, Error *error);
uint64_t statement_signature(const Statement *statement); /* Of its parameters' names, types and order. */
void parameter_finish(Parameter *parameter);

/* Runs statements in one round trip and, outside BEGIN, as one transaction. Fills each one's result. */
MUST_CHECK bool database_run(Database *database, Statement *statements, size_t count, Error *error);
/* Runs and frees one statement. The caller clears the result; NULL on failure. */
PGresult *database_query(Database *database, Statement *statement, Error *error);
/* The same, for statements whose results are not needed. */
MUST_CHECK bool database_execute(Database *database, Statement *statement, Error *error);
MUST_CHECK bool database_execute_all(Database *database, Statement *statements, size_t count, Error *error);
MUST_CHECK bool database_execute_list(Database *database, Statements *list,
                                      Error *error); /* Frees the list. */
/* Several statements in one text, with no parameters. */
MUST_CHECK bool database_script(Database *database, const char *sql, Error *error);
/* Ends a transaction that BEGIN started: commits it if `done`, else rolls it back and returns false. */
MUST_CHECK bool database_finish(Database *database, bool done, Error *error);
/* Adds to the time-out of every wait, until it is set again. For work that is known to be large. */
void database_set_extra_time(Database *database, double seconds);
/* For work that is seldom large, so that a lost answer does not cost the whole extra time. Whenever the usual
 * time-out has passed, this query runs on a new connection, and the wait ends unless it returns true. It
 * holds until it is set to NULL. */
void database_set_progress_check(Database *database, const char *sql);
PGconn *database_connection(Database *database);

/* Fields of a result in text form. */
const char *field_text(const PGresult *result, int row, int column); /* NULL for null. */
int64_t field_integer(const PGresult *result, int row, int column);  /* 0 for null. */
int32_t field_int32(const PGresult *result, int row, int column);
double field_real(const PGresult *result, int row, int column);
bool field_boolean(const PGresult *result, int row, int column);
#endif
