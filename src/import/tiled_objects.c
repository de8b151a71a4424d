#include "import/tiled_objects.h"

#include "import/conventions.h"
#include "import/properties.h"
#include "import/tile_data.h"

typedef struct {
    Assembly *assembly;
    TiledLibrary *library;
    const TiledMap *map;
    const Layer *layer;
    bool is_solid;
    Affine screen_to_tiles;
    ObjectPictures pictures;
} LayerReader;

/* One object, with what it takes from its template and its tile. */
typedef struct {
    json_t *node;                /* The object over its template. */
    json_t *properties;          /* Without its tile's. */
    const TilesetUses *tilesets; /* Those that its gid counts in. */
    uint32_t gid;                /* With its flips; 0 unless it is a tile object. */
    const TileInfo *tile;
    ObjectPicture picture;
} Instance;

static void inherit_properties(json_t *properties, const json_t *node) {
    json_t *own = properties_of(node);
    json_object_update(properties, own);
    json_decref(own);
}

static bool apply_template(const LayerReader *reader, Instance *instance, json_t *object) {
    const char *reference = node_text(object, "template");
    if (*reference) {
        const Template *template = library_template(reader->library, reader->map->path, reference);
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

static bool apply_tile(Instance *instance, Error *error) {
    const json_t *field = json_object_get(instance->node, "gid");
    double number = 0;
    if (field && (!value_number(field, &number) || number < 0 || number > UINT32_MAX))
        return FAIL(error, "gid must be a number from 0 to %u", UINT32_MAX);
    uint32_t gid = (uint32_t)number & GID_MASK;
    instance->gid = gid ? (uint32_t)number : 0;
    const TilesetUse *use = gid ? tileset_use_of(instance->tilesets, gid) : NULL;
    if (use) {
        instance->picture.tileset = use->tileset;
        instance->picture.id = gid - use->first_gid;
        instance->tile = tileset_tile(use->tileset, instance->picture.id);
    }
    return true;
}

/* Which part of the picture lies at the object's position: 0,0 for its top left, 0,1 for its bottom left. */
static ShapePoint alignment_of(const TiledMap *map, const Tileset *tileset) {
    const char *name = tileset ? node_text(tileset->root, "objectalignment") : "";
    if (name_is(name, "|unspecified"))
        name = map->is_isometric ? "bottom" : "bottomleft";
    ShapePoint alignment = {0.5, 0.5};
    if (strstr(name, "left") || strstr(name, "right"))
        alignment.x = strstr(name, "right") != NULL;
    if (strstr(name, "top") || strstr(name, "bottom"))
        alignment.y = strstr(name, "bottom") != NULL;
    return alignment;
}

static bool read_picture(const LayerReader *reader, Instance *instance, Draft *draft, Error *error) {
    const TiledMap *map = reader->map;
    ObjectPicture *picture = &instance->picture;
    ShapePoint size = tileset_picture_size(picture->tileset, instance->tile, map->tile_pixels), box = {0};
    Affine place;
    if (!node_pixels(instance->node, "width", &box.x, error) ||
        !node_pixels(instance->node, "height", &box.y, error) ||
        !shape_read_frame(instance->node, map->objects_to_screen, &place, error))
        return false;
    box = (ShapePoint){box.x ? box.x : size.x, box.y ? box.y : size.y};
    ShapePoint alignment = alignment_of(map, picture->tileset);
    picture->frame = affine_then(tileset_picture_frame(picture->tileset, size, box, instance->gid),
                                 affine_shift(-alignment.x * box.x, (1 - alignment.y) * box.y));
    picture->frame = affine_then(picture->frame, place);
    picture->screen_y = place.f;
    /* On an isometric map a picture stands upright on one tile. */
    ShapePoint foot = affine_apply(reader->screen_to_tiles, (ShapePoint){place.e, place.f});
    draft->shape = map->is_isometric ? shape_box((ShapePoint){1, 1}, affine_shift(foot.x - 1, foot.y - 1))
                                     : shape_box(size, affine_then(picture->frame, reader->screen_to_tiles));
    return true;
}

static bool read_shape(const LayerReader *reader, Instance *instance, Draft *draft, Error *error) {
    draft->is_tile_object = instance->gid != 0;
    if (draft->is_tile_object)
        return read_picture(reader, instance, draft, error);
    if (!shape_read(instance->node, reader->map->objects_to_screen, &draft->shape, error))
        return false;
    shape_transform(&draft->shape, reader->screen_to_tiles);
    return true;
}

/* Its own properties come first, then its template's, its tile's and its class's. */
static json_t *all_properties(const LayerReader *reader, Instance *instance) {
    json_t *all = json_copy(instance->properties),
           *of_tile = instance->tile ? instance->tile->properties : NULL;
    json_object_update_missing(all, of_tile);
    tiled_project_add_defaults(&reader->library->project, node_class(instance->node), all);
    const char *name;
    json_t *value;
    json_object_foreach (all, name, value)
        if (!json_object_get(of_tile, name))
            json_object_set(instance->properties, name, value);
    return all;
}

static bool read_draft(const LayerReader *reader, Instance *instance, json_t *object, Draft *draft) {
    Importer *importer = reader->assembly->importer;
    if (!apply_template(reader, instance, object) || !apply_tile(instance, importer->error) ||
        !node_integer(object, "id", 0, INT32_MAX, &draft->id, importer->error) ||
        !read_shape(reader, instance, draft, importer->error))
        return false;
    const char *type = node_class(instance->node);
    draft->type =
        name_clean(*type || !instance->tile ? type : node_class(instance->tile->node), NAME_MAX_BYTES);
    draft->name = name_clean(node_text(instance->node, "name"), NAME_MAX_BYTES);
    draft->properties = all_properties(reader, instance);
    draft->kind = reader->layer->is_ignored ? OBJECT_OTHER : conventions_kind(draft, reader->layer);
    draft->anchor = draft_anchor(draft);
    size_t points =
        draft->shape.kind == SHAPE_CAPSULE ? draft->shape.points.count / 4 : draft->shape.points.count;
    return importer_spend_on_values(importer, json_object_size(instance->node) +
                                                  json_object_size(draft->properties) + points);
}

/* Scenery keeps what its tile says. What moves, or is there to be entered, is no wall for its tile's sake. */
static bool add_tile_solids(const LayerReader *reader, const Instance *instance, const Draft *draft) {
    Assembly *assembly = reader->assembly;
    const TileInfo *tile = instance->tile;
    if (!tile || (draft->kind != OBJECT_OTHER && draft->kind != OBJECT_AREA) ||
        solid_rules_judge_properties(assembly->rules, instance->properties) == VERDICT_OPEN)
        return true;
    Traits traits = traits_of_verdict(solid_rules_judge_properties(assembly->rules, draft->properties));
    bool ok = !traits || solids_add_shape(assembly->solids, &draft->shape, traits, true);
    bool has_shapes = solid_rules_judge_tile_shapes(assembly->rules, tile->shapes.count, tile->has_lines);
    for (size_t i = 0; ok && has_shapes && i < tile->shapes.count; i++) {
        Shape shape =
            shape_copy(&tile->shapes.items[i], affine_then(instance->picture.frame, reader->screen_to_tiles));
        ok = importer_spend(assembly->importer, 16 * shape.points.count) &&
             solids_add_shape(assembly->solids, &shape, TRAIT_SHAPE, true);
        ARRAY_FREE(&shape.points);
    }
    return ok;
}

static void add_picture(LayerReader *reader, Instance *instance, const Draft *draft) {
    Art *art = reader->assembly->art;
    if (!art_is_drawing(art) || !node_flag(instance->node, "visible", true))
        return;
    if (json_object_get(instance->node, "text")) {
        art_leave_out(art, "text objects");
    } else if (instance->picture.tileset && draft->kind == OBJECT_NPC) {
        art_leave_out(art, "pictures of NPCs, which clients draw as they move");
    } else if (instance->picture.tileset) {
        instance->picture.opacity = 1;
        value_number(json_object_get(instance->node, "opacity"), &instance->picture.opacity);
        instance->picture.order = reader->pictures.count;
        *ARRAY_ADD(&reader->pictures) = instance->picture;
    }
}

static bool read_object(LayerReader *reader, json_t *object) {
    Instance instance = {json_object(), json_object(), .tilesets = &reader->map->tilesets};
    Draft draft = {0};
    bool ok = read_draft(reader, &instance, object, &draft), counts = !reader->layer->is_ignored;
    if (ok)
        add_picture(reader, &instance, &draft);
    ok = ok && (!counts || add_tile_solids(reader, &instance, &draft));
    if (ok && counts)
        ok = assembly_add_object(reader->assembly, reader->layer, reader->is_solid, &draft,
                                 instance.properties);
    else
        draft_free(&draft);
    json_decref(instance.node);
    json_decref(instance.properties);
    return ok;
}

bool tiled_objects_read_layer(Assembly *assembly, TiledLibrary *library, TiledArt *art, const TiledMap *map,
                              const Layer *layer, bool is_solid) {
    Error *error = assembly->importer->error;
    ShapePoint offset =
        map->is_isometric ? (ShapePoint){0} : layer->offset_pixels; /* There it shows height. */
    LayerReader reader = {assembly,
                          library,
                          map,
                          layer,
                          is_solid,
                          .screen_to_tiles = affine_then(affine_shift(offset.x, offset.y),
                                                         affine_inverse(map->tiles_to_screen))};
    json_t *objects;
    bool ok = node_list(layer->node, "objects", &objects, error);
    for (size_t i = 0; ok && i < json_array_size(objects); i++) {
        ok = read_object(&reader, json_array_get(objects, i));
        if (!ok)
            error_prefix(error, "object %zu (\"%.200s\")", i + 1,
                         node_text(json_array_get(objects, i), "name"));
    }
    tiled_art_add_objects(art, layer, &reader.pictures);
    assembly_end_object_layer(assembly, layer);
    ARRAY_FREE(&reader.pictures);
    return ok;
}
