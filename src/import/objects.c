#include "import/objects.h"

#include "import/names.h"
#include "import/properties.h"

#include <ctype.h>

/* A mask is stored, loaded and sent to every client, each time as a copy. */
enum { MAX_ALL_PROPERTIES_MIB = 256, MAX_ALL_MASKS_MIB = 64 };

/* Keys are "PIECE" for its spawn, "PIECE#ID", "PIECE=NAME", and in lower case "PIECE~NAME", "~NAME" and
 * "~IID". The first to come stays. */
static void index_put(const Objects *objects, char *key, const Draft *draft) {
    if (!json_object_get(objects->index, key))
        json_object_set_new(objects->index, key, json_integer(draft - objects->drafts->items));
    free(key);
}

static const Draft *index_get(const Objects *objects, char *key) {
    const json_t *number = json_object_get(objects->index, key);
    free(key);
    return number ? &objects->drafts->items[json_integer_value(number)] : NULL;
}

static char *lower_case(char *text) {
    for (char *at = text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return text;
}

static void index_draft(const Objects *objects, const Draft *draft) {
    if (draft->id)
        index_put(objects, text_format("%zu#%d", draft->piece, draft->id), draft);
    if (draft->iid)
        index_put(objects, lower_case(text_format("~%s", draft->iid)), draft);
    if (draft->kind == OBJECT_SPAWN)
        index_put(objects, text_format("%zu", draft->piece), draft);
    if (!*draft->name)
        return;
    index_put(objects, text_format("%zu=%s", draft->piece, draft->name), draft);
    index_put(objects, lower_case(text_format("%zu~%s", draft->piece, draft->name)), draft);
    index_put(objects, lower_case(text_format("~%s", draft->name)), draft);
}

const Draft *objects_find(const Objects *objects, size_t piece, const char *name) {
    char *clean = name_clean(name, NAME_MAX_BYTES);
    const Draft *found = index_get(objects, text_format("%zu=%s", piece, clean));
    found = found ? found : index_get(objects, lower_case(text_format("%zu~%s", piece, clean)));
    found = found ? found : index_get(objects, lower_case(text_format("~%s", clean)));
    free(clean);
    return found;
}

const Draft *objects_find_referenced(const Objects *objects, size_t piece, const json_t *reference) {
    const Draft *named =
        json_is_string(reference) ? objects_find(objects, piece, json_string_value(reference)) : NULL;
    double id;
    if (named || !value_number(reference, &id))
        return named;
    return index_get(objects, text_format("%zu#%.0f", piece, id));
}

const Draft *objects_spawn_of(const Objects *objects, size_t piece) {
    return index_get(objects, text_format("%zu", piece));
}

Tile objects_open_tile_near(const Objects *objects, Tile tile) {
    Tile closest;
    if (catalog_is_open(objects->catalog, tile) ||
        !regions_closest(objects->importer->regions, NO_REGION, tile, &closest))
        return tile;
    return closest;
}

/* Who keeps a repeated name. Ids never change and new ones are higher, so adding or reordering objects
 * renames none. */
static int compare_claims(const void *a, const void *b) {
    const Draft *first = *(Draft *const *)a, *second = *(Draft *const *)b;
    if ((first->kind == OBJECT_OTHER) != (second->kind == OBJECT_OTHER))
        return first->kind == OBJECT_OTHER ? 1 : -1;
    if (first->piece != second->piece)
        return first->piece < second->piece ? -1 : 1;
    if (first->id != second->id)
        return first->id < second->id ? -1 : 1;
    return (first > second) - (first < second);
}

static char *made_name(const Objects *objects, const Draft *draft) {
    const Piece *piece = &objects->pieces->items[draft->piece];
    char *stem = name_clean(objects->pieces->count > 1 ? piece->stem : "", 80);
    char *type = name_clean(*draft->type ? draft->type : object_kind_name(draft->kind), 80);
    const char *dot = *stem ? "." : "";
    char *name = draft->iid  ? text_format("%s_%.8s", type, draft->iid)
                 : draft->id ? text_format("%s%s%s_%d", stem, dot, type, draft->id)
                             : text_format("%s%s%s_%d_%d", stem, dot, type, draft->anchor.x - piece->origin.x,
                                           draft->anchor.y - piece->origin.y);
    free(stem);
    free(type);
    return name;
}

static void name_drafts(const Objects *objects, json_t *taken) {
    size_t count = objects->drafts->count;
    Draft **claims = memory_zeroed(count, sizeof(Draft *));
    for (size_t i = 0; i < count; i++)
        claims[i] = &objects->drafts->items[i];
    qsort(claims, count, sizeof(Draft *), compare_claims);
    for (size_t i = 0; i < count; i++) {
        index_draft(objects, claims[i]);
        if (*claims[i]->name && !json_object_get(taken, claims[i]->name))
            claims[i]->unique_name = name_claim(taken, claims[i]->name);
    }
    for (size_t i = 0; i < count; i++) {
        if (claims[i]->unique_name)
            continue;
        char *name = made_name(objects, claims[i]);
        claims[i]->unique_name = name_claim(taken, name);
        free(name);
    }
    free(claims);
}

static void set_mask_run(void *context, Tile first, int32_t length) {
    MapObject *object = context;
    size_t bit =
        (size_t)(first.y - object->rect.y) * (size_t)object->rect.width + (size_t)(first.x - object->rect.x);
    if (!object->mask)
        object->mask = memory_zeroed(((size_t)object->rect.width * (size_t)object->rect.height + 7) / 8, 1);
    for (size_t end = bit + (size_t)length; bit < end;) {
        size_t whole_bytes = bit % 8 ? 0 : (end - bit) / 8;
        if (whole_bytes)
            memset(object->mask + bit / 8, 0xFF, whole_bytes);
        else
            object->mask[bit / 8] |= (uint8_t)(1 << (bit % 8));
        bit += whole_bytes ? 8 * whole_bytes : 1;
    }
}

/* Leaves the rectangle empty if the draft covers no tile of the world. */
static bool cover_tiles(const Objects *objects, const Draft *draft, MapObject *object) {
    Rect bounds = objects->catalog->bounds;
    if (draft->tiles.count) {
        ARRAY_EACH (tile, &draft->tiles)
            if (rect_contains(bounds, *tile))
                object->rect = rect_around(object->rect, (Rect){tile->x, tile->y, 1, 1});
        ARRAY_EACH (tile, &draft->tiles)
            if (rect_contains(bounds, *tile))
                set_mask_run(object, *tile, 1);
        return importer_spend(objects->importer,
                              (uint64_t)object->rect.width * (uint64_t)object->rect.height);
    }
    const Shape *shape = &draft->shape;
    if (draft->kind == OBJECT_NPC || (draft->kind == OBJECT_SPAWN && draft->is_tile_object))
        return true;
    if (shape_is_upright_box(shape)) {
        object->rect = shape_touched(shape, bounds);
        /* Others search these kinds for an open tile. */
        bool is_searched = draft->kind != OBJECT_AREA && draft->kind != OBJECT_OTHER;
        return !is_searched || importer_spend(objects->importer,
                                              (uint64_t)object->rect.width * (uint64_t)object->rect.height);
    }
    object->rect = shape_bounds(shape, bounds);
    bool ok = shape_fill(objects->importer, shape, bounds, set_mask_run, object);
    if (!object->mask)
        object->rect = (Rect){0};
    return ok;
}

/* A point on the map's very edge, or just past it, still counts. */
static bool is_near_world(Rect bounds, Tile tile) {
    return rect_contains((Rect){bounds.x - 1, bounds.y - 1, bounds.width + 2, bounds.height + 2}, tile);
}

static Tile stand(const Objects *objects, const Draft *draft) {
    Tile tile = rect_clamp(objects->catalog->bounds, draft->anchor);
    if (draft->kind != OBJECT_NPC)
        return tile;
    Tile open = objects_open_tile_near(objects, tile);
    if (!tile_equal(open, tile) &&
        !rect_contains(shape_bounds(&draft->shape, objects->catalog->bounds), open))
        importer_warn(objects->importer, "npc \"%s\" stands on the solid tile %d,%d and is moved to %d,%d",
                      draft->unique_name, tile.x, tile.y, open.x, open.y);
    return open;
}

static char *dump(const json_t *json) {
    return json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(15));
}

static bool is_locked(const Draft *draft) {
    return properties_flag(draft->properties, "locked|islocked");
}

static char *settings_of(const Objects *objects, const Draft *draft, ObjectKind kind) {
    json_t *settings = kind == OBJECT_NPC      ? npc_settings(objects, draft)
                       : kind == OBJECT_PORTAL ? portal_settings(objects, draft)
                                               : json_object();
    if (kind == OBJECT_DOOR || kind == OBJECT_AREA)
        json_object_set_new(settings, "locked", json_boolean(is_locked(draft)));
    char *text = dump(settings);
    json_decref(settings);
    return text;
}

static bool add_object(const Objects *objects, const Draft *draft, ObjectKind kind, const char *name) {
    MapObject object = {.kind = kind};
    if (!cover_tiles(objects, draft, &object)) {
        free(object.mask);
        return false;
    }
    if (rect_is_empty(object.rect)) {
        if (!is_near_world(objects->catalog->bounds, draft->anchor)) {
            importer_warn(objects->importer, "object \"%s\" lies outside the world and is left out", name);
            return true;
        }
        Tile tile = stand(objects, draft);
        object.rect = (Rect){tile.x, tile.y, 1, 1};
    }
    object.name = text_copy(name);
    object.type = text_copy(draft->type);
    object.properties = dump(draft->properties);
    object.settings = settings_of(objects, draft, kind);
    catalog_add_object(objects->catalog, object);
    return true;
}

static bool add_draft(const Objects *objects, const Draft *draft, json_t *taken) {
    if (!add_object(objects, draft, draft->kind, draft->unique_name))
        return false;
    if (draft->kind != OBJECT_PORTAL || !is_locked(draft))
        return true;
    /* Only a door can be locked, so a locked portal gets one over it. */
    char *wanted = text_format("%.*s_door", NAME_MAX_BYTES, draft->unique_name);
    char *name = name_claim(taken, wanted);
    bool ok = add_object(objects, draft, OBJECT_DOOR, name);
    free(name);
    free(wanted);
    return ok;
}

static bool add_drafts(const Objects *objects, json_t *taken) {
    size_t property_bytes = 0, mask_bytes = 0;
    ARRAY_EACH (draft, objects->drafts) {
        size_t first = objects->catalog->objects.count;
        if (!add_draft(objects, draft, taken))
            return false;
        for (size_t i = first; i < objects->catalog->objects.count; i++) {
            const MapObject *object = &objects->catalog->objects.items[i];
            property_bytes += strlen(object->properties);
            mask_bytes += object->mask ? (size_t)object->rect.width * (size_t)object->rect.height / 8 : 0;
        }
        if (property_bytes > (size_t)MAX_ALL_PROPERTIES_MIB << 20)
            return FAIL(objects->importer->error, "its objects' properties are over the limit of %d MiB",
                        MAX_ALL_PROPERTIES_MIB);
        if (mask_bytes > (size_t)MAX_ALL_MASKS_MIB << 20)
            return FAIL(
                objects->importer->error,
                "with object \"%s\", the objects that are no upright rectangles span over the limit of %d "
                "million tiles; draw the largest as rectangles, or leave them out with --ignore-layer",
                draft->unique_name, (MAX_ALL_MASKS_MIB << 23) / 1000000);
    }
    return true;
}

bool objects_add(Importer *importer, const PieceList *pieces, DraftList *drafts) {
    Objects objects = {importer,      importer->result->catalog,
                       pieces,        drafts,
                       json_object(), memory_zeroed(pieces->count, sizeof(bool))};
    json_t *taken = json_object();
    name_drafts(&objects, taken);
    portals_settle_units(&objects);
    bool ok = add_drafts(&objects, taken);
    json_decref(taken);
    json_decref(objects.index);
    free(objects.destinations_in_pixels);
    return ok;
}
