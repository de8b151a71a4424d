#include "store/statement.h"

#include "store/sql_constants.h"

#include <assert.h>

/* PostgreSQL's own numbers. */
enum { BOOLEAN = 16, BYTEA = 17, INT8 = 20, INT4 = 23, TEXT = 25, FLOAT8 = 701, JSONB = 3802 };
enum { BOOLEANS = 1000, BYTEAS = 1001, INT4S = 1007, TEXTS = 1009, INT8S = 1016, FLOAT8S = 1022 };

Statement *statements_add(Statements *list, const char *sql) {
    Statement *statement = ARRAY_ADD(list);
    *statement = (Statement){.sql = sql};
    return statement;
}

void statements_free(Statement *statements, size_t count) {
    for (size_t at = 0; at < count; at++) {
        Statement *statement = &statements[at];
        while (statement->count)
            buffer_free(&statement->parameters[--statement->count].value);
        PQclear(statement->result);
        statement->result = NULL;
    }
}

static Parameter *bind(Statement *statement, const char *name, Oid type) {
    assert(statement->count < STATEMENT_MAX_PARAMETERS);
    Parameter *parameter = &statement->parameters[statement->count++];
    *parameter = (Parameter){.name = name, .type = type};
    return parameter;
}

static void bind_as_text(Statement *statement, const char *name, Oid type, const char *text) {
    Parameter *parameter = bind(statement, name, type);
    if (text)
        buffer_keep_text(&parameter->value, text);
}

static void bind_as_integer(Statement *statement, const char *name, Oid type, int64_t value) {
    Buffer *text = &bind(statement, name, type)->value;
    buffer_add_integer(text, value);
    buffer_text(text);
}

void bind_text(Statement *statement, const char *name, const char *text) {
    bind_as_text(statement, name, TEXT, text);
}

void bind_json(Statement *statement, const char *name, const char *json) {
    bind_as_text(statement, name, JSONB, json);
}

void bind_boolean(Statement *statement, const char *name, bool value) {
    bind_as_integer(statement, name, BOOLEAN, value);
}

void bind_int32(Statement *statement, const char *name, int32_t value) {
    bind_as_integer(statement, name, INT4, value);
}

void bind_int64(Statement *statement, const char *name, int64_t value) {
    bind_as_integer(statement, name, INT8, value);
}

void bind_real(Statement *statement, const char *name, double value) {
    buffer_format(&bind(statement, name, FLOAT8)->value, "%.17g", value);
}

void bind_bytes(Statement *statement, const char *name, const void *bytes, size_t size) {
    Parameter *parameter = bind(statement, name, BYTEA);
    parameter->is_binary = true;
    buffer_add(&parameter->value, bytes, size);
    buffer_text(&parameter->value);
}

typedef struct {
    uint32_t dimensions, flags, element_type, length, lower_bound;
} ArrayHeader;

static Parameter *bind_array(Statement *statement, const char *name, Oid type, Oid element_type) {
    Parameter *parameter = bind(statement, name, type);
    parameter->is_binary = parameter->is_array = true;
    buffer_add(&parameter->value, &(ArrayHeader){htobe32(1), 0, htobe32(element_type), 0, htobe32(1)},
               sizeof(ArrayHeader));
    return parameter;
}

void parameter_finish(Parameter *parameter) {
    uint32_t length = htobe32(parameter->length);
    if (parameter->is_array)
        memcpy(parameter->value.data + offsetof(ArrayHeader, length), &length, sizeof length);
}

BooleanArray bind_booleans(Statement *statement, const char *name) {
    return (BooleanArray){bind_array(statement, name, BOOLEANS, BOOLEAN)};
}

Int32Array bind_int32s(Statement *statement, const char *name) {
    return (Int32Array){bind_array(statement, name, INT4S, INT4)};
}

Int64Array bind_int64s(Statement *statement, const char *name) {
    return (Int64Array){bind_array(statement, name, INT8S, INT8)};
}

RealArray bind_reals(Statement *statement, const char *name) {
    return (RealArray){bind_array(statement, name, FLOAT8S, FLOAT8)};
}

TextArray bind_texts(Statement *statement, const char *name) {
    return (TextArray){bind_array(statement, name, TEXTS, TEXT)};
}

BytesArray bind_byte_strings(Statement *statement, const char *name) {
    return (BytesArray){bind_array(statement, name, BYTEAS, BYTEA)};
}

static int find_parameter(const Statement *statement, const char *name, size_t size) {
    for (int i = 0; i < statement->count; i++)
        if (strlen(statement->parameters[i].name) == size &&
            memcmp(statement->parameters[i].name, name, size) == 0)
            return i;
    return -1;
}

char *statement_numbered_sql(const Statement *statement, Error *error) {
    Buffer sql = {0};
    bool used[STATEMENT_MAX_PARAMETERS] = {0}, valid = true;
    for (const char *at = statement->sql; valid && *at;) {
        size_t size = *at == '$' ? strspn(at + 1, "abcdefghijklmnopqrstuvwxyz_") : 0;
        int index = size ? find_parameter(statement, at + 1, size) : 0;
        if (index < 0) {
            valid = FAIL(error, "a statement's parameter %.*s is not bound", (int)size + 1, at);
        } else if (size) {
            used[index] = true;
            buffer_format(&sql, "$%d", index + 1);
        } else {
            buffer_add_byte(&sql, (unsigned char)*at);
        }
        at += 1 + size;
    }
    for (int i = 0; valid && i < statement->count; i++)
        valid = used[i] ||
                FAIL(error, "a statement does not use its parameter $%s", statement->parameters[i].name);
    char *numbered = valid ? sql_with_constants(buffer_text(&sql)) : NULL;
    buffer_free(&sql);
    return numbered;
}

uint64_t statement_signature(const Statement *statement) {
    enum { MULTIPLIER = 1000003 };
    uint64_t signature = 0;
    for (int i = 0; i < statement->count; i++)
        signature = (signature * MULTIPLIER + (uintptr_t)statement->parameters[i].name) * MULTIPLIER +
                    statement->parameters[i].type;
    return signature;
}

const char *field_text(const PGresult *result, int row, int column) {
    return PQgetisnull(result, row, column) ? NULL : PQgetvalue(result, row, column);
}

int64_t field_integer(const PGresult *result, int row, int column) {
    return strtoll(PQgetvalue(result, row, column), NULL, 10);
}

int32_t field_int32(const PGresult *result, int row, int column) {
    return (int32_t)field_integer(result, row, column);
}

double field_real(const PGresult *result, int row, int column) {
    return strtod(PQgetvalue(result, row, column), NULL);
}

bool field_boolean(const PGresult *result, int row, int column) {
    return *PQgetvalue(result, row, column) == 't';
}
