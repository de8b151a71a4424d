#include "import/terrains.h"

#include "import/tile_data.h"

#include <stdio.h>

/* A map's byte for a tile is its mark less one: 0 for plain ground, and N for names.items[N - 1]. */
enum { MARK_OPEN = 1 };

struct Terrains {
    Importer *importer;
    ARRAY(char *) names;
    json_t *marks;      /* By a name as it was written. */
    json_t *rules_used; /* Keys are the options' values. */
    bool has_too_many;
};

Terrains *terrains_new(Importer *importer) {
    Terrains *terrains = NEW(Terrains);
    *terrains = (Terrains){importer, .marks = json_object(), .rules_used = json_object()};
    return terrains;
}

void terrains_free(Terrains *terrains) {
    ARRAY_EACH (name, &terrains->names)
        free(*name);
    ARRAY_FREE(&terrains->names);
    json_decref(terrains->marks);
    json_decref(terrains->rules_used);
    free(terrains);
}

/* A map's "Deep Water" is the game's deep_water, unless the game has defined both. */
static const char *defined_spelling(const Terrains *terrains, const char *name) {
    json_t *defined = terrains->importer->options->defined_terrains, *is_solid;
    const char *spelling;
    if (json_object_get(defined, name))
        return name;
    if (name_is(name, "open|solid"))
        return name_is(name, "open") ? "open" : "solid";
    json_object_foreach (defined, spelling, is_solid)
        if (name_equal(spelling, name))
            return spelling;
    ARRAY_EACH (earlier, &terrains->names)
        if (name_equal(*earlier, name))
            return *earlier;
    return name;
}

static TerrainMark add_name(Terrains *terrains, const char *name) {
    if (!*name || strcmp(name, "open") == 0)
        return *name ? MARK_OPEN : NO_TERRAIN;
    size_t at = 0;
    while (at < terrains->names.count && strcmp(terrains->names.items[at], name) != 0)
        at++;
    if (at == CATALOG_MAX_TERRAINS) {
        terrains->has_too_many = true;
        return NO_TERRAIN;
    }
    if (at == terrains->names.count)
        *ARRAY_ADD(&terrains->names) = text_copy(name);
    return (TerrainMark)(MARK_OPEN + 1 + at);
}

static TerrainMark mark_of(Terrains *terrains, const char *written) {
    if (!json_object_get(terrains->marks, written) && !terrains->has_too_many) {
        char *name = name_clean(written, NAME_MAX_BYTES);
        json_object_set_new_nocheck(terrains->marks, written,
                                    json_integer(add_name(terrains, defined_spelling(terrains, name))));
        free(name);
    }
    return (TerrainMark)json_integer_value(json_object_get(terrains->marks, written));
}

static void use_rule(Terrains *terrains, const char *rule) {
    json_object_set_new_nocheck(terrains->rules_used, rule, json_true());
}

/* A switch that is on names the terrain by its own name. */
static TerrainMark mark_of_property(Terrains *terrains, const char *rule, const json_t *value) {
    if (json_is_true(value))
        return mark_of(terrains, rule);
    if (!json_is_string(value) && !json_is_number(value))
        return NO_TERRAIN;
    char *text = value_text(value);
    TerrainMark mark = mark_of(terrains, text);
    free(text);
    return mark;
}

TerrainMark terrains_of_properties(Terrains *terrains, const json_t *properties) {
    TerrainMark mark = NO_TERRAIN;
    ARRAY_EACH (rule, &terrains->importer->options->terrain_properties) {
        const char *name;
        const json_t *value;
        json_object_foreach ((json_t *)properties, name, value) {
            if (!name_equal(name, *rule))
                continue;
            use_rule(terrains, *rule);
            mark = mark ? mark : mark_of_property(terrains, *rule, value);
        }
    }
    return mark;
}

/* Of the rules "NAME=TERRAIN" and "NAME", the last that is about this name. Gives TERRAIN, or "" for the
 * second form; NULL if there is none. */
static const char *find_rule(Terrains *terrains, const NameList *rules, const char *name) {
    const char *found = NULL;
    for (size_t i = 0; *name && i < rules->count; i++) {
        const char *rule = rules->items[i], *equals = name_equal(name, rule) ? NULL : strrchr(rule, '=');
        char *subject = memory_copy(rule, equals ? (size_t)(equals - rule) : strlen(rule));
        if (name_equal(name, subject)) {
            use_rule(terrains, rule);
            found = equals ? equals + 1 : "";
        }
        free(subject);
    }
    return found;
}

TerrainMark terrains_of_layer(Terrains *terrains, const Layer *layer) {
    TerrainMark mark = NO_TERRAIN;
    for (const Layer *part = layer; part && !layer->is_ignored; part = part->group) {
        const char *named = find_rule(terrains, &terrains->importer->options->terrain_layers, part->name);
        TerrainMark by_property = terrains_of_properties(terrains, part->properties);
        if (!mark)
            mark = named ? mark_of(terrains, *named ? named : part->name) : by_property;
    }
    return mark;
}

TerrainMark terrains_of_value(Terrains *terrains, const Layer *layer, int32_t number, const char *name,
                              const char *group) {
    const ImportOptions *options = terrains->importer->options;
    char digits[16];
    snprintf(digits, sizeof digits, "%d", number);
    const char *const spellings[] = {name, digits, group};
    const char *terrain = NULL;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const char *named = find_rule(terrains, &options->terrain_values, spellings[i]);
        if (named && !terrain)
            terrain = *named ? named : spellings[i] == digits && *name ? name : spellings[i];
    }
    const char *of_layer = find_rule(terrains, &options->terrain_layers, layer->name);
    if (of_layer && !terrain)
        terrain = *of_layer ? of_layer : *name ? name : layer->name;
    return terrain ? mark_of(terrains, terrain) : NO_TERRAIN;
}

static uint8_t *byte_at(Piece *map, Tile tile) {
    Rect rect = map->rect;
    if (!map->terrain)
        map->terrain = memory_zeroed((size_t)rect.width, (size_t)rect.height);
    return map->terrain + (size_t)(tile.y - rect.y) * (size_t)rect.width + (size_t)(tile.x - rect.x);
}

void terrains_add_row(Piece *map, Tile first, const uint32_t *gids, int32_t count, const TerrainTable *table,
                      TerrainMark of_layer) {
    Rect row = rect_shared(map->rect, (Rect){first.x, first.y, count, 1});
    if (rect_is_empty(row) || (!table->items && !of_layer))
        return;
    gids += row.x - first.x;
    uint8_t *bytes = byte_at(map, rect_first(row));
    for (int32_t i = 0; i < row.width; i++) {
        uint32_t gid = gids[i] & GID_MASK;
        TerrainMark own = table->items && gid < table->count ? table->items[gid] : NO_TERRAIN;
        if (gid && (own || of_layer))
            bytes[i] = (uint8_t)((own ? own : of_layer) - MARK_OPEN);
    }
}

void terrains_add_footprint(Piece *map, const Footprint *footprint, Tile shift, TerrainMark mark) {
    for (size_t i = 0; mark && i < footprint->runs.count; i++) {
        Rect own = footprint->runs.items[i];
        Rect run = rect_shared(map->rect, (Rect){own.x + shift.x, own.y + shift.y, own.width, 1});
        if (!rect_is_empty(run))
            memset(byte_at(map, rect_first(run)), mark - MARK_OPEN, (size_t)run.width);
    }
}

bool terrains_add_shape(Terrains *terrains, Piece *map, const Shape *shape, TerrainMark mark,
                        bool belongs_to_tile) {
    if (!mark)
        return true;
    Footprint footprint = {0};
    bool ok = footprint_add(terrains->importer, &footprint, shape, map->rect, belongs_to_tile) &&
              importer_spend(terrains->importer, footprint.area);
    terrains_add_footprint(map, &footprint, (Tile){0}, ok ? mark : NO_TERRAIN);
    footprint_free(&footprint);
    return ok;
}

static void copy_part(const Catalog *catalog, uint8_t *bytes, Piece *map, Rect part) {
    part = rect_shared(part, map->rect);
    for (Tile first = rect_first(part); first.y < part.y + part.height; first.y++) {
        uint8_t *row = bytes + catalog_tile_index(catalog, first);
        if (map->terrain)
            memcpy(row, byte_at(map, first), (size_t)part.width);
        else
            memset(row, 0, (size_t)part.width);
    }
}

/* A byte for each tile of the world. */
static uint8_t *join_maps(const Catalog *catalog, const PieceList *maps) {
    uint8_t *bytes = memory_zeroed((size_t)catalog->bounds.width, (size_t)catalog->bounds.height);
    ARRAY_EACH (map, maps) {
        if (!map->chunks.count)
            copy_part(catalog, bytes, map, map->rect);
        ARRAY_EACH (chunk, &map->chunks)
            copy_part(catalog, bytes, map, *chunk);
    }
    return bytes;
}

/* What becomes of the tiles that have one name. */
typedef struct {
    TileCounts by_rules;
    bool is_solid;
    uint8_t number; /* In the catalog. */
} Outcome;

static bool settle(Terrains *terrains, const char *name, Outcome *outcome, Catalog *catalog) {
    Importer *importer = terrains->importer;
    const json_t *defined = json_object_get(importer->options->defined_terrains, name);
    bool is_built_in = strcmp(name, "solid") == 0;
    size_t open = outcome->by_rules.open, solid = outcome->by_rules.solid;
    outcome->is_solid = is_built_in || (defined ? json_is_true(defined) : !open);
    size_t kept = open + (outcome->is_solid ? solid : 0);
    if (!open && !solid)
        return true;
    const char *news =
        defined || is_built_in || !importer->options->defined_terrains ? "" : ", newly defined";
    importer_note(importer, "terrain \"%s\": %zu tile%s, %s%s", name, kept, plural(kept),
                  outcome->is_solid ? "solid" : "not solid", news);
    if (!outcome->is_solid && solid)
        importer_note(importer, "terrain \"%s\" loses %zu tile%s that the rules made solid", name, solid,
                      plural(solid));
    return !kept || catalog_add_terrain(catalog, name, &outcome->number, importer->error);
}

static bool lay_terrain(Terrains *terrains, const uint8_t *bytes, Catalog *catalog) {
    Outcome outcomes[CATALOG_MAX_TERRAINS + 1] = {0};
    Rect bounds = catalog->bounds;
    const uint8_t *byte = bytes;
    for (Tile tile = rect_first(bounds); tile.y < bounds.y + bounds.height; tile.y++) {
        for (tile.x = bounds.x; tile.x < bounds.x + bounds.width; tile.x++) {
            TileCounts *counts = &outcomes[*byte++].by_rules;
            ++*(catalog_is_open(catalog, tile) ? &counts->open : &counts->solid);
        }
    }
    for (size_t i = 0; i < terrains->names.count; i++)
        if (!settle(terrains, terrains->names.items[i], &outcomes[i + 1], catalog))
            return false;
    byte = bytes;
    for (Tile tile = rect_first(bounds); tile.y < bounds.y + bounds.height; tile.y++) {
        for (tile.x = bounds.x; tile.x < bounds.x + bounds.width; tile.x++) {
            const Outcome *outcome = &outcomes[*byte++];
            if (outcome->is_solid)
                catalog_set_open(catalog, tile, false);
            if (outcome->is_solid || catalog_is_open(catalog, tile))
                catalog_set_terrain(catalog, tile, outcome->number);
        }
    }
    return true;
}

static void warn_of_unused(const Terrains *terrains, const char *kind, const NameList *rules) {
    ARRAY_EACH (rule, rules)
        if (!json_object_get(terrains->rules_used, *rule))
            importer_warn(terrains->importer, "--terrain-%s \"%s\" names no %s of the map", kind, *rule,
                          kind);
}

bool terrains_finish(Terrains *terrains, const PieceList *maps, Catalog *catalog) {
    const ImportOptions *options = terrains->importer->options;
    if (terrains->has_too_many)
        return FAIL(terrains->importer->error, "it names over %d terrains", CATALOG_MAX_TERRAINS);
    warn_of_unused(terrains, "property", &options->terrain_properties);
    warn_of_unused(terrains, "layer", &options->terrain_layers);
    warn_of_unused(terrains, "value", &options->terrain_values);
    if (!terrains->names.count)
        return true;
    uint8_t *bytes = join_maps(catalog, maps);
    bool ok = lay_terrain(terrains, bytes, catalog);
    free(bytes);
    return ok;
}
