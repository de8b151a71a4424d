/* Rows of bits laid out like a catalog's open tiles: bit 0 of a row's first word is column 0. */
#ifndef WAYSTONE_WORLD_BIT_ROWS_H
#define WAYSTONE_WORLD_BIT_ROWS_H
#include "world/catalog.h"

/* A local tile counts from the north-west corner of the world's bounds, so it indexes rows of bits. */
static inline Tile local_tile(const Catalog *catalog, Tile tile) {
    return (Tile){tile.x - catalog->bounds.x, tile.y - catalog->bounds.y};
}

static inline Tile world_tile_of(const Catalog *catalog, Tile local) {
    return (Tile){local.x + catalog->bounds.x, local.y + catalog->bounds.y};
}

static inline size_t bit_rows_size(const Catalog *catalog) {
    return catalog->words_per_row * (size_t)catalog->bounds.height;
}

static inline size_t bit_rows_word(const Catalog *catalog, Tile local) {
    return (size_t)local.y * catalog->words_per_row + (size_t)local.x / 64;
}

static inline uint64_t bit_at(int32_t column) {
    return (uint64_t)1 << (column & 63);
}

/* Within the column's word, its own bit and those to one side. */
static inline uint64_t bits_from(int32_t column) {
    return UINT64_MAX << (column & 63);
}

static inline uint64_t bits_through(int32_t column) {
    return UINT64_MAX >> (63 - (column & 63));
}

/* Inline, because the builtin is a library call on baseline x86-64. */
static inline uint32_t bits_count(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
    return (uint32_t)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FU) * 0x0101010101010101U >> 56);
}

/* The column of the westmost bit in a row's word, which is not zero. */
static inline int32_t bits_first(size_t word, uint64_t bits) {
    return (int32_t)word * 64 + __builtin_ctzll(bits);
}

/* A word in which each column holds the bit of its western or eastern neighbour. */
static inline uint64_t bits_to_west(const uint64_t *row, size_t word) {
    return row[word] << 1 | (word ? row[word - 1] >> 63 : 0);
}

static inline uint64_t bits_to_east(const uint64_t *row, size_t word, size_t word_count) {
    return row[word] >> 1 | (word + 1 < word_count ? row[word + 1] << 63 : 0);
}
#endif
