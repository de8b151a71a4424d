#include "store/statement.h"

#include <assert.h>
#include <endian.h>

static Buffer *add_parameter(Statement *statement, bool binary) {
    assert(statement->count < STATEMENT_MAX_PARAMETERS);
    statement->formats[statement->count] = binary;
    return &statement->values[statement->count++];
}

void statement_text(Statement *statement, const char *text) {
    Buffer *value = add_parameter(statement, false);
    if (text)
        buffer_add(value, text, strlen(text) + 1);
}

void statement_integer(Statement *statement, int64_t value) {
    Buffer *text = add_parameter(statement, false);
    buffer_add_integer(text, value);
    buffer_text(text);
}

void statement_real(Statement *statement, double value) {
    buffer_format(add_parameter(statement, false), "%.17g", value);
}

void statement_bytes(Statement *statement, const void *bytes, size_t size) {
    Buffer *value = add_parameter(statement, true);
    buffer_add(value, bytes, size);
    buffer_text(value);
}

static void add_int32(Buffer *buffer, uint32_t value) {
    value = htobe32(value);
    buffer_add(buffer, &value, sizeof value);
}

void statement_columns(Statement *statement, const char *types) {
    static const uint32_t oids[] = {
        ['b'] = 16, ['x'] = 17, ['8'] = 20, ['2'] = 21, ['4'] = 23, ['t'] = 25, ['f'] = 701};
    statement->column_types = types;
    statement->first_column = statement->count;
    for (; *types; types++) {
        /* Dimensions, flags, element type, length (set when the statement is sent) and lower bound. */
        const uint32_t header[] = {1, 0, oids[(int)*types], 0, 1};
        Buffer *array = add_parameter(statement, true);
        for (size_t i = 0; i < COUNT_OF(header); i++)
            add_int32(array, header[i]);
    }
}

static Buffer *next_cell(Statement *statement) {
    Buffer *array = &statement->values[statement->first_column + statement->next_column];
    if (!statement->column_types[++statement->next_column]) {
        statement->next_column = 0;
        statement->row_count++;
    }
    return array;
}

void cell_integer(Statement *statement, int64_t value) {
    char type = statement->column_types[statement->next_column];
    uint32_t size = type == 'b' ? 1 : type == 'f' ? 8 : (uint32_t)(type - '0');
    uint32_t length = htobe32(size);
    uint64_t bytes = htobe64((uint64_t)value << (64 - 8 * size));
    /* Copies of a fixed size are the fast ones; the spare bytes are given back. */
    Buffer *array = next_cell(statement);
    char *cell = buffer_extend(array, sizeof length + sizeof bytes);
    memcpy(cell, &length, sizeof length);
    memcpy(cell + sizeof length, &bytes, sizeof bytes);
    array->size -= sizeof bytes - size;
}

void cell_real(Statement *statement, double value) {
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    cell_integer(statement, bits);
}

void cell_bytes(Statement *statement, const void *bytes, size_t size) {
    Buffer *array = next_cell(statement);
    add_int32(array, bytes ? (uint32_t)size : UINT32_MAX);
    if (bytes)
        buffer_add(array, bytes, size);
}

void cell_text(Statement *statement, const char *text) {
    cell_bytes(statement, text, text ? strlen(text) : 0);
}

void statements_free(Statement *statements, size_t count) {
    for (Statement *statement = statements; statement < statements + count; statement++) {
        for (int i = 0; i < statement->count; i++)
            buffer_free(&statement->values[i]);
        PQclear(statement->result);
        statement->result = NULL;
    }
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
