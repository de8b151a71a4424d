#include "import/draft.h"

#include "import/conventions.h"
#include "import/names.h"
#include "import/properties.h"
#include "import/tile_data.h"

enum { MAX_LAYER_TILES = 65536 };

typedef struct {
    Library *library;
    const TiledMap *map;
    json_t *node; /* The object over its template. */
    json_t *properties;
    const TilesetUses *tilesets; /* Those that its gid counts in. */
    const Tileset *tileset;
    const TileInfo *tile;
} Instance;

static void inherit_properties(json_t *properties, const json_t *node) {
    json_t *own = properties_of(node);
    json_object_update(properties, own);
    json_decref(own);
}

static bool apply_template(Instance *instance, json_t *object) {
    const char *reference = node_text(object, "template");
    if (*reference) {
        const Template *template = library_template(instance->library, instance->map->path, reference);
        if (!template)
            return false;
        json_object_update(instance->node, template->object);
        json_object_del(instance->node, "id");
        inherit_properties(instance->properties, template->object);
        if (!json_object_get(object, "gid"))
            instance->tilesets = &template->tilesets;
    }
    if (*node_class(object))
        json_object_del(instance->node, "type"); /* Or the template's type would hide the object's class. */
    json_object_update(instance->node, object);
    inherit_properties(instance->properties, object);
    return true;
}

static void default_side(json_t *node, const char *key, const json_t *value) {
    double side = 0;
    if (value && (!value_number(json_object_get(node, key), &side) || side == 0))
        json_object_set(node, key, (json_t *)value);
}

static bool apply_tile(Instance *instance, Error *error) {
    const json_t *field = json_object_get(instance->node, "gid");
    double number = 0;
    if (field && (!value_number(field, &number) || number < 0 || number > UINT32_MAX))
        return FAIL(error, "gid must be a number from 0 to %u", UINT32_MAX);
    uint32_t gid = (uint32_t)number & GID_MASK;
    if (!gid) {
        json_object_del(instance->node, "gid");
        return true;
    }
    const TilesetUse *use = tileset_use_of(instance->tilesets, gid);
    if (!use)
        return true;
    instance->tileset = use->tileset;
    instance->tile = tileset_tile(use->tileset, gid - use->first_gid);
    const json_t *tile = instance->tile ? instance->tile->node : NULL;
    default_side(instance->node, "width", json_object_get(tile, "imagewidth"));
    default_side(instance->node, "height", json_object_get(tile, "imageheight"));
    default_side(instance->node, "width", json_object_get(use->tileset->root, "tilewidth"));
    default_side(instance->node, "height", json_object_get(use->tileset->root, "tileheight"));
    return true;
}

static ShapePoint tile_alignment(const Instance *instance) {
    const char *name = instance->tileset ? node_text(instance->tileset->root, "objectalignment") : "";
    if (name_is(name, "|unspecified"))
        name = "bottomleft";
    ShapePoint alignment = {0.5, 0.5};
    if (strstr(name, "left") || strstr(name, "right"))
        alignment.x = strstr(name, "right") != NULL;
    if (strstr(name, "top") || strstr(name, "bottom"))
        alignment.y = strstr(name, "bottom") != NULL;
    return alignment;
}

static bool read_shape(const Instance *instance, const Layer *layer, Draft *draft, Error *error) {
    const TiledMap *map = instance->map;
    ShapePoint alignment = {0}, tile_pixels = map->tile_pixels;
    draft->is_tile_object = json_object_get(instance->node, "gid") != NULL;
    if (draft->is_tile_object)
        alignment = tile_alignment(instance);
    /* An isometric map counts both axes in tile heights, and a picture stands upright on one tile. */
    if (map->is_isometric)
        tile_pixels.x = tile_pixels.y;
    if (map->is_isometric && draft->is_tile_object) {
        json_object_set_new(instance->node, "width", json_real(tile_pixels.y));
        json_object_set_new(instance->node, "height", json_real(tile_pixels.y));
        alignment = (ShapePoint){1, 1};
    }
    if (!shape_read(instance->node, alignment, &draft->shape, error))
        return false;
    shape_to_tiles(&draft->shape, layer->offset_pixels, tile_pixels, map->origin);
    return true;
}

/* A route starts at its first point, and a tall picture stands on its feet. */
static Tile anchor_of(const Draft *draft) {
    const Shape *shape = &draft->shape;
    if (shape->kind == SHAPE_LINE || (shape->kind == SHAPE_POLYGON && draft->kind == OBJECT_NPC))
        return point_tile(shape->points.items[0]);
    ShapePoint centre = shape_centre(shape);
    if (draft->is_tile_object && shape->kind == SHAPE_BOX && shape->points.items[2].y - 0.5 > centre.y)
        centre.y = shape->points.items[2].y - 0.5;
    return point_tile(centre);
}

static bool read_draft(Instance *instance, json_t *object, const Layer *layer, Draft *draft) {
    Error *error = instance->library->importer->error;
    if (!apply_template(instance, object) || !apply_tile(instance, error) ||
        !node_integer(object, "id", 0, INT32_MAX, &draft->id, error) ||
        !read_shape(instance, layer, draft, error))
        return false;
    const char *type = node_class(instance->node);
    draft->type =
        name_clean(*type || !instance->tile ? type : node_class(instance->tile->node), NAME_MAX_BYTES);
    draft->name = name_clean(node_text(instance->node, "name"), NAME_MAX_BYTES);
    draft->properties = json_copy(instance->properties);
    if (instance->tile)
        json_object_update_missing(draft->properties, instance->tile->properties);
    draft->kind = conventions_kind(draft, layer);
    draft->anchor = anchor_of(draft);
    return true;
}

static void draft_free(Draft *draft) {
    free(draft->name);
    free(draft->type);
    free(draft->unique_name);
    json_decref(draft->properties);
    ARRAY_FREE(&draft->shape.points);
    ARRAY_FREE(&draft->tiles);
}

/* Walls and scenery are not objects of the world. A line may be a patrol's route. */
static bool is_worth_keeping(const Draft *draft, bool in_solid_layer, bool is_solid) {
    if (draft->kind != OBJECT_OTHER && (draft->kind != OBJECT_AREA || !is_solid))
        return true;
    if (is_solid)
        return !in_solid_layer && *draft->name;
    return *draft->name || *draft->type || json_object_size(draft->properties) || !draft->is_tile_object;
}

/* A template or a tile lends its content to every object that uses it, which a small file can multiply. */
static bool spend_on_object(Importer *importer, const Instance *instance, const Draft *draft) {
    enum { TILES_PER_VALUE = 200 };
    size_t values = json_object_size(instance->node) + json_object_size(draft->properties);
    return importer_spend(importer, TILES_PER_VALUE * (values + draft->shape.points.count));
}

bool drafts_read_layer(DraftList *drafts, Library *library, Solids *solids, const TiledMap *map,
                       const Layer *layer, size_t piece) {
    Error *error = library->importer->error;
    bool in_solid_layer = solids_enter_layer(solids, layer);
    json_t *objects, *object;
    if (!node_list(layer->node, "objects", &objects, error))
        return false;
    size_t index;
    json_array_foreach (objects, index, object) {
        Instance instance = {library, map, json_object(), json_object(), .tilesets = &map->tilesets};
        Draft draft = {.piece = piece};
        bool ok = read_draft(&instance, object, layer, &draft) &&
                  spend_on_object(library->importer, &instance, &draft);
        bool is_solid =
            ok && (solids_object_says_solid(solids, draft.type, instance.properties) || in_solid_layer);
        ok = ok && (!is_solid || solids_add_shape(solids, &draft.shape));
        json_decref(instance.node);
        json_decref(instance.properties);
        if (!ok)
            error_prefix(error, "object %zu (\"%.200s\")", index + 1, node_text(object, "name"));
        if (ok && is_worth_keeping(&draft, in_solid_layer, is_solid))
            *ARRAY_ADD(drafts) = draft;
        else
            draft_free(&draft);
        if (!ok)
            return false;
        if (drafts->count > WORLD_MAX_OBJECTS)
            return FAIL(error, "the world has over %d objects", WORLD_MAX_OBJECTS);
    }
    return true;
}

Draft *drafts_begin_tile_layer(DraftList *drafts, const Layer *layer, size_t piece) {
    ObjectKind kind = conventions_tile_layer_kind(layer);
    if (kind == OBJECT_OTHER)
        return NULL;
    Draft *draft = ARRAY_ADD(drafts);
    *draft = (Draft){kind, piece, .name = name_clean(layer->name, NAME_MAX_BYTES), .type = text_copy(""),
                     .properties = json_incref(layer->properties)};
    return draft;
}

void draft_add_row(Draft *draft, Tile first, const uint32_t *gids, int32_t count) {
    for (int32_t i = 0; i < count && draft->tiles.count < MAX_LAYER_TILES; i++)
        if (gids[i] & GID_MASK)
            *ARRAY_ADD(&draft->tiles) = (Tile){first.x + i, first.y};
}

void drafts_end_tile_layer(DraftList *drafts) {
    Draft *draft = &drafts->items[drafts->count - 1];
    if (draft->tiles.count) {
        draft->anchor = draft->tiles.items[0];
        return;
    }
    draft_free(draft);
    drafts->count--;
}

void drafts_free(DraftList *drafts) {
    ARRAY_EACH (draft, drafts)
        draft_free(draft);
    ARRAY_FREE(drafts);
}
