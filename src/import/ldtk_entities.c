/* LDtk's entities as objects: an entity's identifier is its type, and its fields are its properties. */
#include "import/conventions.h"
#include "import/ldtk_level.h"
#include "import/properties.h"

typedef struct {
    Ldtk *ldtk;
    const Layer *layer;
    int32_t cell_pixels;
    bool is_solid;
} LayerReader;

/* A reference becomes the other entity's iid. A point is counted again in world tiles, from the level's
 * corner. */
static json_t *field_value(const LayerReader *reader, json_t *value, Draft *draft) {
    json_t *iid = json_object_get(value, "entityIid");
    if (json_is_string(iid)) {
        draft->link = draft->link ? draft->link : iid;
        return json_incref(iid);
    }
    ShapePoint cell;
    if (value_number(json_object_get(value, "cx"), &cell.x) &&
        value_number(json_object_get(value, "cy"), &cell.y)) {
        ShapePoint offset = reader->layer->offset_pixels;
        double side = reader->ldtk->tile_pixels;
        Tile tile = point_tile((ShapePoint){((cell.x + 0.5) * reader->cell_pixels + offset.x) / side,
                                            ((cell.y + 0.5) * reader->cell_pixels + offset.y) / side});
        return json_pack("{sisi}", "cx", tile.x, "cy", tile.y);
    }
    if (!json_is_array(value))
        return value ? json_incref(value) : json_null();
    json_t *items = json_array(), *item;
    size_t index;
    json_array_foreach (value, index, item)
        json_array_append_new(items, field_value(reader, item, draft));
    return items;
}

static bool read_fields(const LayerReader *reader, const json_t *entity, Draft *draft, Error *error) {
    json_t *fields, *field;
    if (!node_list(entity, "fieldInstances", &fields, error))
        return false;
    size_t index;
    json_array_foreach (fields, index, field)
        json_object_set_new(draft->properties, node_text(field, "__identifier"),
                            field_value(reader, json_object_get(field, "__value"), draft));
    json_incref(draft->link);
    return true;
}

/* An entity whose identifier says nothing may have a tag that does, such as "enemy". */
static ObjectKind kind_of(const Draft *draft, const json_t *entity, const Layer *layer) {
    ObjectKind kind = conventions_kind(draft, layer);
    const json_t *tags = json_object_get(entity, "__tags");
    for (size_t i = 0; kind == OBJECT_OTHER && i < json_array_size(tags); i++) {
        Draft tagged = *draft;
        tagged.type = value_text(json_array_get(tags, i));
        kind = *tagged.type ? conventions_kind(&tagged, layer) : kind;
        free(tagged.type);
    }
    return kind;
}

static void add_stop(const Ldtk *ldtk, Shape *route, const json_t *point) {
    ShapePoint cell;
    if (value_number(json_object_get(point, "cx"), &cell.x) &&
        value_number(json_object_get(point, "cy"), &cell.y))
        *ARRAY_ADD(&route->points) = (ShapePoint){ldtk->rect.x + cell.x + 0.5, ldtk->rect.y + cell.y + 0.5};
}

/* An NPC's points are a line from where it stands. */
static void follow_points(const Ldtk *ldtk, Draft *draft) {
    const json_t *points = properties_find(draft->properties, ROUTE_NAMES), *point;
    Shape route = shape_box((ShapePoint){0}, affine_shift(draft->anchor.x + 0.5, draft->anchor.y + 0.5));
    route.kind = SHAPE_LINE;
    add_stop(ldtk, &route, points);
    size_t index;
    json_array_foreach (points, index, point)
        add_stop(ldtk, &route, point);
    Shape unused = route.points.count > 1 ? draft->shape : route;
    draft->shape = route.points.count > 1 ? route : draft->shape;
    ARRAY_FREE(&unused.points);
}

static bool read_draft(const LayerReader *reader, const json_t *entity, Draft *draft) {
    Ldtk *ldtk = reader->ldtk;
    Error *error = ldtk->assembly.importer->error;
    ShapePoint position = {0}, pivot = {0}, size = {reader->cell_pixels, reader->cell_pixels};
    if (!ldtk_pair(entity, "px", &position, error) || !ldtk_pair(entity, "__pivot", &pivot, error) ||
        !node_pixels(entity, "width", &size.x, error) || !node_pixels(entity, "height", &size.y, error) ||
        !read_fields(reader, entity, draft, error))
        return false;
    ShapePoint corner = {position.x - pivot.x * size.x, position.y - pivot.y * size.y};
    ShapePoint offset = reader->layer->offset_pixels;
    draft->shape = shape_box(size, affine_then(affine_shift(corner.x + offset.x, corner.y + offset.y),
                                               ldtk_pixels_to_tiles(ldtk)));
    const char *name = properties_text(draft->properties, "name|id|identifier");
    draft->name = name_clean(name ? name : "", NAME_MAX_BYTES);
    draft->type = name_clean(node_text(entity, "__identifier"), NAME_MAX_BYTES);
    draft->is_tile_object = json_is_object(json_object_get(entity, "__tile"));
    if (*node_text(entity, "iid")) {
        draft->iid = name_clean(node_text(entity, "iid"), NAME_MAX_BYTES);
        json_object_update_missing_new(draft->properties, json_pack("{ss}", "iid", draft->iid));
    }
    draft->kind = reader->layer->is_ignored ? OBJECT_OTHER : kind_of(draft, entity, reader->layer);
    draft->anchor = draft_anchor(draft);
    if (draft->kind == OBJECT_NPC)
        follow_points(ldtk, draft);
    else if (draft->kind == OBJECT_OTHER) /* The pictures of the rest are the editor's marks. */
        ldtk_art_add_entity(ldtk, entity, corner, size);
    return true;
}

bool ldtk_read_entities(Ldtk *ldtk, const Layer *layer) {
    Assembly *assembly = &ldtk->assembly;
    Error *error = assembly->importer->error;
    LayerReader reader = {ldtk, layer, .is_solid = solid_rules_judge_layer(assembly->rules, layer)};
    solids_enter_layer(assembly->solids, layer, reader.is_solid);
    art_begin_layer(assembly->art, layer, reader.is_solid);
    json_t *entities;
    bool ok = ldtk_cell_pixels(ldtk, layer, &reader.cell_pixels) &&
              node_list(layer->node, "entityInstances", &entities, error);
    for (size_t i = 0; ok && i < json_array_size(entities); i++) {
        const json_t *entity = json_array_get(entities, i);
        Draft draft = {.properties = json_object()};
        ok = read_draft(&reader, entity, &draft);
        if (ok && !layer->is_ignored)
            ok = assembly_add_object(assembly, layer, reader.is_solid, &draft, draft.properties);
        else
            draft_free(&draft);
        if (!ok)
            error_prefix(error, "entity %zu (\"%.200s\")", i + 1, node_text(entity, "__identifier"));
    }
    assembly_end_object_layer(assembly, layer);
    return ok;
}
