/* Hash tables from bytes to pointers. A zeroed Table is empty.
 * Keys are borrowed, so keep each inside its value. The hash is keyed: clients cannot choose collisions. */
#ifndef WAYSTONE_BASE_TABLE_H
#define WAYSTONE_BASE_TABLE_H
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const void *key;
    void *value;
    uint32_t key_size, hash;
} TableEntry;

typedef struct {
    TableEntry *entries;
    size_t count, capacity;
    unsigned char hash_key[16];
} Table;

void *table_get(const Table *table, const void *key, size_t key_size);       /* NULL if absent. */
void table_put(Table *table, const void *key, size_t key_size, void *value); /* Replaces an equal key. */
void table_remove(Table *table, const void *key, size_t key_size);
void table_free(Table *table); /* Frees no key or value. */

/* Start with *position = 0; NULL at the end. Do not change the table in between. */
void *table_next(const Table *table, size_t *position);

/* The key arguments for a text, and for a variable's own bytes. */
#define TEXT_KEY(text) (text), strlen(text)
#define VALUE_KEY(variable) &(variable), sizeof(variable)
#endif
