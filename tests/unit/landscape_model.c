#include "unit/landscape_model.h"

enum { OPEN, SOLID, MUD, ROCK };

static const char *const terrain_names[MODEL_TERRAINS] = {"open", "solid", "mud", "rock", "water", "road"};
static const char *const movement_names[MODEL_MOVEMENTS] = {"walk", "boat", "ghost"};

Tile random_tile(Random *random, Rect rect) {
    int32_t x = (int32_t)random_below(random, (uint32_t)rect.width);
    return (Tile){rect.x + x, rect.y + (int32_t)random_below(random, (uint32_t)rect.height)};
}

static Rect random_rect(Random *random, Rect bounds, int32_t max_side) {
    Tile size = random_tile(random, (Rect){1, 1, max_side, max_side}), centre = random_tile(random, bounds);
    return (Rect){centre.x - size.x / 2, centre.y - size.y / 2, size.x, size.y};
}

/* Often from edge to edge, so that it parts regions. */
static Rect random_wall(Random *random, Rect bounds) {
    Rect rect = random_below(random, 2) ? bounds : random_rect(random, bounds, 90);
    Tile at = random_tile(random, bounds);
    return random_below(random, 2) ? (Rect){rect.x, at.y, rect.width, 1}
                                   : (Rect){at.x, rect.y, 1, rect.height};
}

static void draw_tiles(Model *model, Catalog *catalog) {
    static const int32_t sides[] = {1, 4, 12};
    Random *random = model->random;
    Rect bounds = catalog->bounds;
    bool has_names = random_below(random, 2);
    int32_t side = sides[random_below(random, COUNT_OF(sides))];
    uint32_t most = (uint32_t)(2 + 2 * bounds.width * bounds.height / (side + 1) / (side + 1));
    for (uint32_t count = random_below(random, most); count; count--) {
        Rect rect = rect_shared(bounds, random_below(random, most) < 3 ? random_wall(random, bounds)
                                                                       : random_rect(random, bounds, side));
        uint8_t terrain = has_names ? (uint8_t)(SOLID + random_below(random, 3)) : SOLID;
        EACH_TILE(tile, rect)
        model->imported[catalog_tile_index(catalog, tile)] = terrain;
    }
    EACH_TILE(tile, bounds) {
        uint8_t *terrain = &model->imported[catalog_tile_index(catalog, tile)], number = 0;
        Error error;
        *terrain = rect_contains(model->map, tile) ? *terrain : SOLID;
        REQUIRE(catalog_add_terrain(catalog, terrain_names[*terrain], &number, &error));
        catalog_set_terrain(catalog, tile, number);
        catalog_set_open(catalog, tile, *terrain == OPEN || *terrain == MUD);
    }
}

static void add_objects(Random *random, Catalog *catalog) {
    for (uint32_t count = random_below(random, 4) ? random_below(random, 30) : 0; count; count--) {
        Rect rect = random_below(random, 8)
                        ? random_rect(random, catalog->bounds, random_below(random, 4) ? 4 : 40)
                        : random_wall(random, catalog->bounds);
        size_t size = (size_t)rect.width * (size_t)rect.height / 8 + 1;
        uint8_t *mask = random_below(random, 4) ? NULL : memory_zeroed(size, 1);
        for (size_t i = 0; mask && i < size; i++)
            mask[i] = (uint8_t)random_next(random);
        catalog_add_object(catalog, (MapObject){.kind = count % 2 ? OBJECT_DOOR : OBJECT_PORTAL,
                                                .name = text_format("%u", count),
                                                .rect = rect,
                                                .mask = mask});
    }
}

static void define_terrain(Model *model, size_t terrain, bool solid, uint8_t cost) {
    model->terrains[terrain] = (Terrain){.name = terrain_names[terrain], .solid = solid, .cost = cost};
    REQUIRE(landscape_define_terrain(model->landscape, model->terrains[terrain]));
}

static uint8_t random_cost(Random *random) {
    return (uint8_t)(1 + random_below(random, random_below(random, 3) ? 3 : MAX_TILE_COST));
}

static void define_movement(Model *model, size_t movement) {
    CostOverride overrides[MODEL_TERRAINS];
    size_t count = 0;
    for (size_t terrain = 0; terrain < MODEL_TERRAINS; terrain++) {
        model->overrides[movement][terrain] = NO_OVERRIDE;
        if (random_below(model->random, 2))
            continue;
        uint8_t cost = random_below(model->random, 4) ? random_cost(model->random) : CANNOT_ENTER;
        model->overrides[movement][terrain] = cost;
        overrides[count++] = (CostOverride){terrain_names[terrain], cost};
    }
    REQUIRE(landscape_define_movement(model->landscape, movement_names[movement], overrides, count, true));
}

Model *model_new(Random *random) {
    static const int32_t sides[] = {1, 9, 33, 64, 65, 70, 140, 200};
    Model *model = NEW(Model);
    Tile origin = random_tile(random, (Rect){-200, -200, 300, 300});
    size_t width = random_below(random, COUNT_OF(sides)), height = random_below(random, COUNT_OF(sides) - 1);
    Rect bounds = {origin.x, origin.y, sides[width], sides[height]};
    size_t area = (size_t)bounds.width * (size_t)bounds.height;
    Error error;
    Catalog *catalog = catalog_new(bounds, &error);
    *model = (Model){.random = random, .catalog = catalog, .map = bounds, .imported = memory_zeroed(area, 1)};
    model->map.width -= width && !random_below(random, 4) ? 2 : 0;
    catalog_add_map(catalog, "map", model->map);
    draw_tiles(model, catalog);
    add_objects(random, catalog);
    REQUIRE(catalog_finish(catalog, &error));
    model->tiles = memory_copy(model->imported, area);
    Navigator *navigator = navigator_new(catalog);
    model->landscape = landscape_new(navigator);
    navigator_release(navigator);

    for (size_t terrain = 0; terrain < MODEL_TERRAINS; terrain++) {
        define_terrain(model, terrain, terrain == SOLID || terrain == ROCK,
                       terrain > ROCK ? random_cost(random) : 1);
        model->overrides[0][terrain] = NO_OVERRIDE;
    }
    for (size_t movement = 1; movement < MODEL_MOVEMENTS; movement++)
        define_movement(model, movement);
    return model;
}

void model_free(Model *model) {
    landscape_free(model->landscape);
    free(model->imported);
    free(model->tiles);
    free(model);
}

size_t model_terrain_at(const Model *model, Tile tile) {
    return rect_contains(model->map, tile) ? model->tiles[catalog_tile_index(model->catalog, tile)] : SOLID;
}

void model_set_tile(Model *model, Tile tile, size_t terrain) {
    bool restores = terrain == MODEL_TERRAINS;
    size_t before = model_terrain_at(model, tile);
    if (rect_contains(model->map, tile)) {
        size_t index = catalog_tile_index(model->catalog, tile);
        model->tiles[index] = restores ? model->imported[index] : (uint8_t)terrain;
    }
    TerrainId id = restores ? NO_TERRAIN : landscape_terrain_id(model->landscape, terrain_names[terrain]);
    REQUIRE(landscape_set_tile(model->landscape, tile, id) == (model_terrain_at(model, tile) != before));
}

void model_change(Model *model) {
    Random *random = model->random;
    Rect bounds = model->catalog->bounds;
    uint32_t kind = random_below(random, 16);
    size_t terrain = random_below(random, random_below(random, 2) ? SOLID + 1 : MODEL_TERRAINS + 1);
    if (kind == 0) {
        bool solid = !random_below(random, 3);
        terrain = MUD + random_below(random, MODEL_TERRAINS - MUD);
        define_terrain(model, terrain, solid, random_cost(random));
    } else if (kind == 1) {
        define_movement(model, 1 + random_below(random, MODEL_MOVEMENTS - 1));
    } else if (kind == 2) {
        EACH_TILE(tile, bounds)
        model_set_tile(model, tile, MODEL_TERRAINS);
    } else if (kind < 10) {
        Rect rect = kind < 8 ? random_wall(random, bounds) : random_rect(random, bounds, 30);
        EACH_TILE(tile, rect)
        model_set_tile(model, tile, terrain);
    } else {
        for (uint32_t count = 1 + random_below(random, kind < 14 ? 6 : 600); count; count--)
            model_set_tile(model, random_tile(random, bounds), terrain);
    }
}

unsigned visitor_cost(const Visitor *visitor, Tile tile) {
    const Model *model = visitor->model;
    if (!rect_contains(model->map, tile))
        return 0;
    ARRAY_EACH (gate, &visitor->barred)
        if (object_covers(&model->catalog->objects.items[*gate], tile))
            return 0;
    size_t terrain = model_terrain_at(model, tile);
    if (model->overrides[visitor->movement][terrain] != NO_OVERRIDE)
        return (unsigned)model->overrides[visitor->movement][terrain];
    return model->terrains[terrain].solid ? 0 : model->terrains[terrain].cost;
}

bool visitor_avoids(const Visitor *visitor, Tile tile) {
    if (!visitor->mover.avoid_portals)
        return false;
    ARRAY_EACH (object, &visitor->model->catalog->objects)
        if (object->kind == OBJECT_PORTAL && object_covers(object, tile) &&
            !object_covers(object, visitor->start))
            return true;
    return false;
}

int64_t visitor_price(const Visitor *visitor, Tile goal) {
    const Model *model = visitor->model;
    return rect_contains(model->map, goal) ? visitor->prices[catalog_tile_index(model->catalog, goal)]
                                           : UNREACHED;
}

typedef struct {
    int64_t price;
    Tile tile;
} Offer;

typedef ARRAY(Offer) Heap;

static void heap_add(Heap *heap, Offer offer) {
    size_t at = heap->count;
    *ARRAY_ADD(heap) = offer;
    for (; at && heap->items[(at - 1) / 2].price > offer.price; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = offer;
}

static Offer heap_take(Heap *heap) {
    Offer *items = heap->items, least = items[0], last = items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && items[child + 1].price < items[child].price;
        if (items[child].price >= last.price)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return least;
}

/* A portal is paid for on leaving it, so a goal is free. */
void visitor_survey(Visitor *visitor) {
    const Catalog *catalog = visitor->model->catalog;
    EACH_TILE(tile, catalog->bounds)
    visitor->prices[catalog_tile_index(catalog, tile)] = UNREACHED;
    Heap heap = {0};
    if (visitor_cost(visitor, visitor->start))
        heap_add(&heap, (Offer){0, visitor->start});
    while (heap.count) {
        Offer offer = heap_take(&heap);
        if (visitor_price(visitor, offer.tile) != UNREACHED)
            continue;
        visitor->prices[catalog_tile_index(catalog, offer.tile)] = offer.price;
        offer.price += visitor_avoids(visitor, offer.tile) ? PORTAL_PRICE : 0;
        for (Facing facing = FACING_SOUTH; facing <= FACING_NORTH; facing++) {
            Tile next = tile_step(offer.tile, facing);
            unsigned cost = visitor_price(visitor, next) == UNREACHED ? visitor_cost(visitor, next) : 0;
            if (cost)
                heap_add(&heap, (Offer){offer.price + cost, next});
        }
    }
    ARRAY_FREE(&heap);
}

Visitor *visitor_new(const Model *model) {
    Random *random = model->random;
    Rect bounds = model->catalog->bounds;
    Visitor *visitor = NEW(Visitor);
    visitor->model = model;
    visitor->movement = random_below(random, 2) ? 0 : random_below(random, MODEL_MOVEMENTS);
    visitor->mover =
        (Mover){model->landscape, landscape_movement_id(model->landscape, movement_names[visitor->movement]),
                &visitor->barred, random_below(random, 2)};
    for (int tries = 0; !tries || (tries < 3 && !visitor_cost(visitor, visitor->start)); tries++)
        visitor->start = random_tile(random, bounds);
    double share_barred = random_below(random, 2) ? random_fraction(random) : 0;
    for (uint32_t index = 0; index < model->catalog->objects.count; index++) {
        const MapObject *object = &model->catalog->objects.items[index];
        if (object_is_gate(object) && !object_covers(object, visitor->start) &&
            random_fraction(random) < share_barred)
            *ARRAY_ADD(&visitor->barred) = index;
    }
    visitor->prices = memory_zeroed((size_t)bounds.width * (size_t)bounds.height, sizeof(int64_t));
    visitor_survey(visitor);
    return visitor;
}

void visitor_free(Visitor *visitor) {
    ARRAY_FREE(&visitor->barred);
    free(visitor->prices);
    free(visitor);
}
