/* World tiles: x grows east, y grows south. */
#ifndef WAYSTONE_WORLD_TILE_H
#define WAYSTONE_WORLD_TILE_H
#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    int32_t x, y;
} Tile;

typedef struct {
    int32_t x, y, width, height;
} Rect;

typedef ARRAY(Tile) TileList;

/* A set of tiles that a caller describes, such as those that bodies hold. */
typedef struct {
    bool (*has)(void *context, Tile tile);
    void *context;
} TileSet;

#define NO_TILES ((TileSet){0})

static inline bool tile_set_has(TileSet test, Tile tile) {
    return test.has && test.has(test.context, tile);
}

/* Numbered as in records. */
typedef enum { FACING_SOUTH, FACING_WEST, FACING_EAST, FACING_NORTH } Facing;

static inline const char *facing_name(Facing facing) {
    static const char *const names[] = {"south", "west", "east", "north"};
    return names[facing];
}

/* South for any other text. */
static inline Facing facing_from_name(const char *name) {
    Facing facing = FACING_NORTH;
    while (facing != FACING_SOUTH && !(name && strcmp(name, facing_name(facing)) == 0))
        facing--;
    return facing;
}

static inline Facing facing_opposite(Facing facing) {
    return FACING_NORTH - facing;
}

static inline Tile tile_step(Tile tile, Facing facing) {
    return (Tile){tile.x + (facing == FACING_EAST) - (facing == FACING_WEST),
                  tile.y + (facing == FACING_SOUTH) - (facing == FACING_NORTH)};
}

static inline bool tile_equal(Tile a, Tile b) {
    return a.x == b.x && a.y == b.y;
}

static inline int32_t tile_distance(Tile a, Tile b) {
    return abs(a.x - b.x) + abs(a.y - b.y);
}

static inline bool rect_is_empty(Rect rect) {
    return !rect.width || !rect.height;
}

static inline Rect rect_within(Tile centre, int32_t distance) {
    return (Rect){centre.x - distance, centre.y - distance, 2 * distance + 1, 2 * distance + 1};
}

static inline bool rect_contains(Rect rect, Tile tile) {
    return (uint32_t)tile.x - (uint32_t)rect.x < (uint32_t)rect.width &&
           (uint32_t)tile.y - (uint32_t)rect.y < (uint32_t)rect.height;
}

static inline bool rect_overlaps(Rect a, Rect b) {
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

static inline Tile rect_clamp(Rect rect, Tile tile) {
    Tile last = {rect.x + rect.width - 1, rect.y + rect.height - 1};
    tile.x = tile.x < rect.x ? rect.x : tile.x;
    tile.y = tile.y < rect.y ? rect.y : tile.y;
    return (Tile){tile.x > last.x ? last.x : tile.x, tile.y > last.y ? last.y : tile.y};
}

/* The smallest rectangle that holds both tiles. */
static inline Rect rect_between(Tile a, Tile b) {
    return (Rect){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, abs(a.x - b.x) + 1, abs(a.y - b.y) + 1};
}

static inline Tile rect_first(Rect rect) {
    return (Tile){rect.x, rect.y};
}

static inline Tile rect_last(Rect rect) {
    return (Tile){rect.x + rect.width - 1, rect.y + rect.height - 1};
}

static inline Tile rect_middle(Rect rect) {
    return (Tile){rect.x + rect.width / 2, rect.y + rect.height / 2};
}

/* The tiles that both hold; all zero if there are none. */
static inline Rect rect_shared(Rect a, Rect b) {
    if (rect_is_empty(a) || rect_is_empty(b) || !rect_overlaps(a, b))
        return (Rect){0};
    return rect_between(rect_clamp(a, rect_first(b)), rect_clamp(a, rect_last(b)));
}

/* The smallest rectangle that holds both. An empty one counts for nothing. */
static inline Rect rect_around(Rect a, Rect b) {
    if (rect_is_empty(a) || rect_is_empty(b))
        return rect_is_empty(a) ? b : a;
    return rect_between(rect_first(rect_between(rect_first(a), rect_first(b))),
                        rect_last(rect_between(rect_last(a), rect_last(b))));
}
#endif
