#include "import/tileset.h"

#include "import/image_file.h"
#include "import/properties.h"
#include "import/tile_data.h"

static int compare_tiles(const void *a, const void *b) {
    uint32_t first = ((const TileInfo *)a)->id, second = ((const TileInfo *)b)->id;
    return (first > second) - (first < second);
}

static int compare_uses(const void *a, const void *b) {
    uint32_t first = ((const TilesetUse *)a)->first_gid, second = ((const TilesetUse *)b)->first_gid;
    return (first > second) - (first < second);
}

/* 0 by 0 unless both make sense. */
static ShapePoint size_in(const json_t *node, const char *width_key, const char *height_key) {
    ShapePoint size = {node_image_pixels(node, width_key, 1), node_image_pixels(node, height_key, 1)};
    return size.x && size.y ? size : (ShapePoint){0};
}

static bool measure_picture(Importer *importer, const Tileset *tileset, TileInfo *tile) {
    if (!*node_text(tile->node, "image"))
        return true;
    tile->size = size_in(tile->node, "width", "height"); /* A part of the image. */
    tile->size = tile->size.x ? tile->size : size_in(tile->node, "imagewidth", "imageheight");
    if (tile->size.x)
        return true;
    char *path = path_resolve(tileset->path, node_text(tile->node, "image"));
    ImageFile image;
    Error ignored; /* The art reports it. */
    if (image_file_read(importer->options, path, &image, &ignored))
        tile->size = (ShapePoint){image.size.x, image.size.y};
    bool ok = importer_spend(importer, image.content.size);
    buffer_free(&image.content);
    free(path);
    return ok;
}

/* In a tileset with an isometric grid, shapes are drawn on one isometric tile at the foot of the picture. */
static Affine shapes_to_picture(const Tileset *tileset, const TileInfo *tile) {
    const json_t *grid = json_object_get(tileset->root, "grid");
    ShapePoint cell = size_in(grid, "width", "height");
    if (!name_is(node_text(grid, "orientation"), "isometric") || !cell.x)
        return affine_shift(0, 0);
    double across = cell.x / cell.y / 2;
    return (Affine){across, 0.5,        -across,
                    0.5,    cell.x / 2, tileset_picture_size(tileset, tile, cell).y - cell.y};
}

static bool read_shapes(const Tileset *tileset, TileInfo *tile, Error *error) {
    json_t *objects, *object;
    if (!node_list(json_object_get(tile->node, "objectgroup"), "objects", &objects, error))
        return false;
    size_t index;
    json_array_foreach (objects, index, object) {
        Shape shape;
        bool ok = shape_read(object, shapes_to_picture(tileset, tile), &shape, error);
        tile->has_lines |= shape.kind == SHAPE_LINE;
        if (ok && shape_has_area(&shape))
            *ARRAY_ADD(&tile->shapes) = shape;
        else
            ARRAY_FREE(&shape.points);
        if (!ok)
            return false;
    }
    return true;
}

static bool add_tile(TiledLibrary *library, Tileset *tileset, const json_t *node) {
    Importer *importer = library->importer;
    int32_t id = 0;
    if (!node_integer(node, "id", 0, GID_MASK, &id, importer->error)) {
        error_prefix(importer->error, "a tile");
        return false;
    }
    TileInfo *tile = ARRAY_ADD(&tileset->tiles);
    *tile = (TileInfo){.id = (uint32_t)id, .node = node, .properties = properties_of(node)};
    tiled_project_add_defaults(&library->project, node_class(node), tile->properties);
    if (importer_spend_on_values(importer, json_object_size(tile->properties)) &&
        measure_picture(importer, tileset, tile) && read_shapes(tileset, tile, importer->error))
        return true;
    error_prefix(importer->error, "tile %d", id);
    return false;
}

/* Before Tiled 1.2, "tiles" and "tileproperties" were objects keyed by id. */
static void update_old_tiles(json_t *root) {
    json_t *tiles = json_object_get(root, "tiles"), *properties = json_object_get(root, "tileproperties");
    if (json_is_array(tiles) || !(json_is_object(tiles) || json_is_object(properties)))
        return;
    json_t *by_id = json_is_object(tiles) ? json_incref(tiles) : json_object(), *list = json_array(), *value;
    const char *id;
    json_object_foreach (properties, id, value) {
        if (!json_object_get(by_id, id))
            json_object_set_new(by_id, id, json_object());
        json_object_set(json_object_get(by_id, id), "properties", value);
    }
    json_object_foreach (by_id, id, value) {
        json_object_set_new(value, "id", json_string(id));
        json_array_append(list, value);
    }
    json_object_set_new(root, "tiles", list);
    json_decref(by_id);
}

static Tileset *add_tileset(TiledLibrary *library, const char *path, json_t *root) {
    Tileset *tileset = *ARRAY_ADD(&library->tilesets) = NEW(Tileset);
    const json_t *offset = json_object_get(root, "tileoffset");
    *tileset = (Tileset){.path = text_copy(path),
                         .root = json_incref(root),
                         .tile_size = size_in(root, "tilewidth", "tileheight"),
                         .offset = {node_image_pixels(offset, "x", -MAX_IMAGE_PIXELS),
                                    node_image_pixels(offset, "y", -MAX_IMAGE_PIXELS)},
                         .fits_grid = name_is(node_text(root, "tilerendersize"), "grid"),
                         .keeps_aspect = name_is(node_text(root, "fillmode"), "preserveaspectfit")};
    update_old_tiles(root);
    json_t *tiles, *tile;
    if (!node_list(root, "tiles", &tiles, library->importer->error))
        return NULL;
    size_t index;
    json_array_foreach (tiles, index, tile)
        if (!add_tile(library, tileset, tile))
            return NULL;
    if (tileset->tiles.count)
        qsort(tileset->tiles.items, tileset->tiles.count, sizeof(TileInfo), compare_tiles);
    return tileset;
}

static bool load_document(TiledLibrary *library, const char *path, const char *type, Document *document) {
    if (!document_load(library->importer, path, document))
        return false;
    const char *found = node_text(document->root, "type");
    return !*found || strcmp(found, type) == 0 ||
           FAIL(library->importer->error, "it holds a \"%s\", not a %s", found, type);
}

static Tileset *load_tileset(TiledLibrary *library, const char *path, const char *reference) {
    Importer *importer = library->importer;
    Document document = {0};
    bool is_built_in = strncmp(reference, ":/", 2) == 0; /* Part of Tiled itself, for automapping. */
    bool loaded = !is_built_in && load_document(library, path, "tileset", &document);
    if (!loaded && !is_built_in && library->tilesets_optional)
        importer_warn(importer, "tileset \"%s\" is left out: %s", path, importer->error->message);
    Tileset *tileset = NULL;
    if (loaded || is_built_in || library->tilesets_optional)
        tileset = add_tileset(library, path, loaded ? document.root : NULL);
    if (tileset)
        table_put(&library->tilesets_by_path, TEXT_KEY(tileset->path), tileset);
    else
        error_prefix(importer->error, "tileset \"%s\"", path);
    document_free(&document);
    return tileset;
}

static Tileset *find_tileset(TiledLibrary *library, const char *referrer, json_t *entry) {
    const char *reference = node_text(entry, "source");
    if (!*reference) {
        Tileset *embedded = add_tileset(library, referrer, entry);
        if (!embedded)
            error_prefix(library->importer->error, "tileset \"%s\"", node_text(entry, "name"));
        return embedded;
    }
    char *path = path_resolve(referrer, reference);
    Tileset *tileset = table_get(&library->tilesets_by_path, TEXT_KEY(path));
    tileset = tileset ? tileset : load_tileset(library, path, reference);
    free(path);
    return tileset;
}

static bool use_tileset(TiledLibrary *library, const char *path, json_t *entry, TilesetUses *uses) {
    int32_t first_gid = 1;
    if (!node_integer(entry, "firstgid", 1, GID_MASK, &first_gid, library->importer->error))
        return false;
    Tileset *tileset = find_tileset(library, path, entry);
    if (tileset)
        *ARRAY_ADD(uses) = (TilesetUse){(uint32_t)first_gid, tileset};
    return tileset != NULL;
}

bool library_use_tilesets(TiledLibrary *library, const char *path, const json_t *root, TilesetUses *uses) {
    json_t *entries, *entry = json_object_get(root, "tileset");
    if (json_is_object(entry))
        return use_tileset(library, path, entry, uses);
    if (!node_list(root, "tilesets", &entries, library->importer->error))
        return false;
    size_t index;
    json_array_foreach (entries, index, entry)
        if (!use_tileset(library, path, entry, uses))
            return false;
    if (uses->count)
        qsort(uses->items, uses->count, sizeof(TilesetUse), compare_uses);
    return true;
}

static const Template *load_template(TiledLibrary *library, const char *path) {
    Error *error = library->importer->error;
    Template *template = NEW(Template);
    template->path = text_copy(path);
    table_put(&library->templates_by_path, TEXT_KEY(template->path), template);
    Document document;
    bool ok = load_document(library, path, "template", &document) &&
              library_use_tilesets(library, path, document.root, &template->tilesets);
    template->object = json_incref(json_object_get(document.root, "object"));
    document_free(&document);
    if (ok && (json_is_object(template->object) || FAIL(error, "it has no object")))
        return template;
    error_prefix(error, "template \"%s\"", path);
    return NULL;
}

const Template *library_template(TiledLibrary *library, const char *referrer, const char *reference) {
    char *path = path_resolve(referrer, reference);
    const Template *template = table_get(&library->templates_by_path, TEXT_KEY(path));
    template = template ? template : load_template(library, path);
    free(path);
    return template;
}

void library_free(TiledLibrary *library) {
    ARRAY_EACH (item, &library->tilesets) {
        Tileset *tileset = *item;
        ARRAY_EACH (tile, &tileset->tiles) {
            json_decref(tile->properties);
            ARRAY_EACH (shape, &tile->shapes)
                ARRAY_FREE(&shape->points);
            ARRAY_FREE(&tile->shapes);
        }
        ARRAY_FREE(&tileset->tiles);
        json_decref(tileset->root);
        free(tileset->path);
        free(tileset);
    }
    size_t position = 0;
    for (Template *template; (template = table_next(&library->templates_by_path, &position));) {
        ARRAY_FREE(&template->tilesets);
        json_decref(template->object);
        free(template->path);
        free(template);
    }
    ARRAY_FREE(&library->tilesets);
    table_free(&library->tilesets_by_path);
    table_free(&library->templates_by_path);
    tiled_project_free(&library->project);
}

const TilesetUse *tileset_use_of(const TilesetUses *uses, uint32_t gid) {
    size_t low = 0, high = uses->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (uses->items[middle].first_gid <= gid)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &uses->items[low - 1] : NULL;
}

TileInfo *tileset_tile(const Tileset *tileset, uint32_t id) {
    if (!tileset->tiles.count)
        return NULL;
    return bsearch(&(TileInfo){.id = id}, tileset->tiles.items, tileset->tiles.count, sizeof(TileInfo),
                   compare_tiles);
}

ShapePoint tileset_picture_size(const Tileset *tileset, const TileInfo *tile, ShapePoint fallback) {
    return tile && tile->size.x              ? tile->size
           : tileset && tileset->tile_size.x ? tileset->tile_size
                                             : fallback;
}

Affine tileset_picture_frame(const Tileset *tileset, ShapePoint size, ShapePoint box, uint32_t gid) {
    ShapePoint scale = {box.x / size.x, box.y / size.y}, offset = tileset ? tileset->offset : (ShapePoint){0};
    if (tileset && tileset->keeps_aspect)
        scale.x = scale.y = fmin(scale.x, scale.y);
    Affine frame = affine_then(affine_shift(-size.x / 2, -size.y / 2), affine_scale(scale.x, scale.y));
    if (gid & GID_FLIP_DIAGONAL) {
        frame = affine_then(frame, (Affine){0, 1, 1, 0, 0, 0});
        box = (ShapePoint){box.y, box.x};
    }
    frame = affine_then(frame, affine_scale(gid & GID_FLIP_X ? -1 : 1, gid & GID_FLIP_Y ? -1 : 1));
    return affine_then(frame, affine_shift(box.x / 2 + offset.x * scale.x, -box.y / 2 + offset.y * scale.y));
}
