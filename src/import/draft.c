#include "import/draft.h"

/* A route starts at its first point, and a tall picture stands on its feet. */
Tile draft_anchor(const Draft *draft) {
    const Shape *shape = &draft->shape;
    if (shape->kind == SHAPE_LINE || (shape->kind == SHAPE_POLYGON && draft->kind == OBJECT_NPC))
        return point_tile(shape->points.items[0]);
    ShapePoint centre = shape_centre(shape), low, high;
    shape_extent(shape, &low, &high);
    if (draft->is_tile_object)
        centre.y = fmax(centre.y, high.y - 0.5);
    return point_tile(centre);
}

void draft_add_tile(Draft *draft, Tile tile) {
    enum { MAX_TILES = 65536 };
    if (!draft->tiles.count)
        draft->anchor = tile;
    if (draft->tiles.count < MAX_TILES)
        *ARRAY_ADD(&draft->tiles) = tile;
}

void draft_free(Draft *draft) {
    free(draft->iid);
    free(draft->name);
    free(draft->type);
    free(draft->unique_name);
    json_decref(draft->properties);
    json_decref(draft->link);
    ARRAY_FREE(&draft->shape.points);
    ARRAY_FREE(&draft->tiles);
}
