/* A random landscape, and beside it a plain model that takes the same changes. */
#ifndef WAYSTONE_TESTS_LANDSCAPE_MODEL_H
#define WAYSTONE_TESTS_LANDSCAPE_MODEL_H
#include "unit/unit.h"
#include "world/mover.h"

enum { MODEL_TERRAINS = 6, MODEL_MOVEMENTS = 3, NO_OVERRIDE = -1 };

/* A price is a walk's cost, plus this for each portal tile that it should have avoided. */
#define PORTAL_PRICE ((int64_t)1 << 32)
#define UNREACHED INT64_MAX

typedef struct {
    Random *random;
    Landscape *landscape;
    const Catalog *catalog;
    Rect map;
    uint8_t *imported, *tiles; /* Indexes of `terrains`. */
    Terrain terrains[MODEL_TERRAINS];
    int overrides[MODEL_MOVEMENTS][MODEL_TERRAINS];
} Model;

/* One mover on one tile. */
typedef struct {
    const Model *model;
    size_t movement;
    Mover mover;
    IndexList barred;
    Tile start;
    int64_t *prices; /* By tile, from Dijkstra's search. */
} Visitor;

Tile random_tile(Random *random, Rect rect);

Model *model_new(Random *random);
void model_free(Model *model);
void model_set_tile(Model *model, Tile tile, size_t terrain); /* MODEL_TERRAINS restores it. */
void model_change(Model *model);                              /* A few tiles, a wall, or a definition. */
size_t model_terrain_at(const Model *model, Tile tile);

Visitor *visitor_new(const Model *model);
void visitor_survey(Visitor *visitor); /* Fills prices again. */
void visitor_free(Visitor *visitor);
unsigned visitor_cost(const Visitor *visitor, Tile tile); /* 0 if it cannot enter, or is barred. */
bool visitor_avoids(const Visitor *visitor, Tile tile);
int64_t visitor_price(const Visitor *visitor, Tile goal);

#define EACH_TILE(tile, rect)                                                                                \
    for (Tile tile = rect_first(rect); (tile).y < (rect).y + (rect).height; (tile).y++)                      \
        for ((tile).x = (rect).x; (tile).x < (rect).x + (rect).width; (tile).x++)

/* Check logs each assertion that passes, which would take most of these tests' time. */
#define REQUIRE(condition) ((condition) ? (void)0 : ck_abort_msg("%s", #condition))
#endif
