#include "base/table.h"

#include "base/memory.h"

#include <sodium.h>

static uint32_t hash_of(const Table *table, const void *key, size_t key_size) {
    unsigned char digest[crypto_shorthash_BYTES];
    uint32_t hash;
    crypto_shorthash(digest, key, key_size, table->hash_key);
    memcpy(&hash, digest, sizeof hash);
    return hash;
}

/* The entry that holds the key, or the empty one where it belongs. */
static TableEntry *find(const Table *table, const void *key, size_t key_size, uint32_t hash) {
    for (size_t at = hash;; at++) {
        TableEntry *entry = &table->entries[at & (table->capacity - 1)];
        if (!entry->key)
            return entry;
        if (entry->hash == hash && entry->key_size == key_size && memcmp(entry->key, key, key_size) == 0)
            return entry;
    }
}

static void grow(Table *table) {
    Table old = *table;
    if (!old.capacity)
        randombytes_buf(table->hash_key, sizeof table->hash_key);
    table->capacity = old.capacity ? old.capacity * 2 : 16;
    table->entries = memory_zeroed(table->capacity, sizeof(TableEntry));
    for (size_t i = 0; i < old.capacity; i++) {
        const TableEntry *entry = &old.entries[i];
        if (entry->key)
            *find(table, entry->key, entry->key_size, entry->hash) = *entry;
    }
    free(old.entries);
}

void *table_get(const Table *table, const void *key, size_t key_size) {
    return table->count ? find(table, key, key_size, hash_of(table, key, key_size))->value : NULL;
}

void table_put(Table *table, const void *key, size_t key_size, void *value) {
    if (table->count * 4 >= table->capacity * 3)
        grow(table);
    uint32_t hash = hash_of(table, key, key_size);
    TableEntry *entry = find(table, key, key_size, hash);
    table->count += !entry->key;
    *entry = (TableEntry){key, value, (uint32_t)key_size, hash};
}

void table_remove(Table *table, const void *key, size_t key_size) {
    if (!table->count)
        return;
    TableEntry *entries = table->entries;
    size_t mask = table->capacity - 1;
    size_t hole = (size_t)(find(table, key, key_size, hash_of(table, key, key_size)) - entries);
    if (!entries[hole].key)
        return;
    /* Later entries move back, so that no search stops early at the hole. */
    for (size_t at = (hole + 1) & mask; entries[at].key; at = (at + 1) & mask) {
        if (((at - entries[at].hash) & mask) >= ((at - hole) & mask)) {
            entries[hole] = entries[at];
            hole = at;
        }
    }
    entries[hole] = (TableEntry){0};
    table->count--;
}

void table_free(Table *table) {
    free(table->entries);
    *table = (Table){0};
}

void *table_next(const Table *table, size_t *position) {
    while (*position < table->capacity) {
        const TableEntry *entry = &table->entries[(*position)++];
        if (entry->key)
            return entry->value;
    }
    return NULL;
}
