/* Each block of 64 by 64 tiles is labelled by itself, into pieces that also end at the outlines of gates.
 * Where two pieces touch, they are joined or linked in a piece graph. A change relabels one block. */
#include "world/block_zones.h"
#include "world/bit_rows.h"
#include "world/piece_graph.h"
#include "world/zones.h"

enum { SIDE = 64 };

typedef struct {
    uint64_t open[SIDE]; /* As they were when last labelled. */
    Catalog view;        /* Only bounds and open tiles, for the labels. */
    Regions *labels;
    Piece **pieces; /* By label. NULL for one that touches no other, of which noise has millions. */
    bool is_stale;
} ZoneBlock;

struct BlockZones {
    const Catalog *catalog;
    Borders borders;
    ZoneBlock *blocks;
    Rect extent; /* In blocks. */
    IndexList stale;
    PieceGraph *graph;
};

static ZoneBlock *block_at(const BlockZones *zones, Tile tile) {
    Tile local = local_tile(zones->catalog, tile);
    return &zones->blocks[local.y / SIDE * zones->extent.width + local.x / SIDE];
}

void block_zones_note_change(BlockZones *zones, Tile tile) {
    ZoneBlock *block = block_at(zones, tile);
    if (!block->is_stale)
        *ARRAY_ADD(&zones->stale) = (uint32_t)(block - zones->blocks);
    block->is_stale = true;
}

BlockZones *block_zones_new(const Catalog *catalog) {
    BlockZones *zones = NEW(BlockZones);
    Rect bounds = catalog->bounds;
    zones->catalog = catalog;
    zones->borders = zones_outline_gates(catalog);
    zones->extent = (Rect){0, 0, (bounds.width + SIDE - 1) / SIDE, (bounds.height + SIDE - 1) / SIDE};
    zones->blocks =
        memory_zeroed((size_t)zones->extent.width * (size_t)zones->extent.height, sizeof(ZoneBlock));
    zones->graph = piece_graph_new();
    for (Tile tile = rect_first(bounds); tile.y < bounds.y + bounds.height; tile.y += SIDE) {
        for (tile.x = bounds.x; tile.x < bounds.x + bounds.width; tile.x += SIDE) {
            ZoneBlock *block = block_at(zones, tile);
            block->view = (Catalog){.bounds = rect_shared(bounds, (Rect){tile.x, tile.y, SIDE, SIDE}),
                                    .open = block->open,
                                    .words_per_row = 1};
            block_zones_note_change(zones, tile);
        }
    }
    return zones;
}

void block_zones_free(BlockZones *zones) {
    if (!zones)
        return;
    for (int32_t i = 0; i < zones->extent.width * zones->extent.height; i++) {
        regions_free(zones->blocks[i].labels);
        free(zones->blocks[i].pieces);
    }
    piece_graph_free(zones->graph);
    ARRAY_FREE(&zones->stale);
    free(zones->borders.west);
    free(zones->borders.north);
    free(zones->blocks);
    free(zones);
}

static Piece *piece_at(BlockZones *zones, ZoneBlock *block, Tile tile) {
    Piece **piece = &block->pieces[regions_at(block->labels, tile)];
    return *piece = *piece ? *piece : piece_graph_add(zones->graph, tile);
}

/* Whether a gate's outline runs between two neighbouring tiles. */
static bool are_parted(const BlockZones *zones, Tile a, Tile b) {
    const uint64_t *side = a.y == b.y ? zones->borders.west : zones->borders.north;
    Tile later = local_tile(zones->catalog, rect_last(rect_between(a, b)));
    return side && side[bit_rows_word(zones->catalog, later)] & bit_at(later.x);
}

/* Connects the pieces along one side of a block with those of the next block that way. */
static void connect_side(BlockZones *zones, ZoneBlock *block, Rect side, Facing facing) {
    Tile beyond = tile_step(rect_first(side), facing);
    ZoneBlock *next = rect_contains(zones->catalog->bounds, beyond) ? block_at(zones, beyond) : NULL;
    if (!next || !next->labels)
        return;
    bool touched = false;
    for (Tile tile = rect_first(side); rect_contains(side, tile);
         tile = tile_step(tile, side.width > 1 ? FACING_EAST : FACING_SOUTH)) {
        Tile other = tile_step(tile, facing);
        bool touches = catalog_is_open(&block->view, tile) && catalog_is_open(&next->view, other);
        /* With no gates, a stretch of touching tiles lies within one pair of pieces. */
        if (touches && (!touched || zones->borders.west))
            piece_graph_connect(zones->graph, piece_at(zones, block, tile), piece_at(zones, next, other),
                                are_parted(zones, tile, other));
        touched = touches;
    }
}

/* Links each of some tiles of a row with its neighbour in the same block, across a gate's outline. */
static void link_row(BlockZones *zones, ZoneBlock *block, int32_t row, uint64_t tiles, Facing facing) {
    for (; tiles; tiles &= tiles - 1) {
        Tile tile = world_tile_of(&block->view, (Tile){bits_first(0, tiles), row});
        piece_graph_connect(zones->graph, piece_at(zones, block, tile),
                            piece_at(zones, block, tile_step(tile, facing)), true);
    }
}

static void label_block(BlockZones *zones, ZoneBlock *block) {
    const Catalog *catalog = zones->catalog;
    Rect rect = block->view.bounds;
    uint64_t west[SIDE] = {0}, north[SIDE] = {0}, *open = block->open;
    for (int32_t row = 0; row < rect.height; row++) {
        size_t word = bit_rows_word(catalog, local_tile(catalog, (Tile){rect.x, rect.y + row}));
        open[row] = catalog->open[word];
        west[row] = zones->borders.west ? zones->borders.west[word] : 0;
        north[row] = zones->borders.north ? zones->borders.north[word] : 0;
    }
    block->labels = regions_new_within(&block->view, &(Borders){west, north});
    block->pieces = memory_zeroed(regions_count(block->labels), sizeof(Piece *));
    for (int32_t row = 0; row < rect.height; row++) {
        link_row(zones, block, row, west[row] & open[row] & open[row] << 1, FACING_WEST);
        link_row(zones, block, row, row ? north[row] & open[row] & open[row - 1] : 0, FACING_NORTH);
    }
    Tile last = rect_last(rect);
    connect_side(zones, block, (Rect){rect.x, rect.y, rect.width, 1}, FACING_NORTH);
    connect_side(zones, block, (Rect){rect.x, last.y, rect.width, 1}, FACING_SOUTH);
    connect_side(zones, block, (Rect){rect.x, rect.y, 1, rect.height}, FACING_WEST);
    connect_side(zones, block, (Rect){last.x, rect.y, 1, rect.height}, FACING_EAST);
}

/* The new pieces go in before the old ones come out, so a zone that stays whole is never split. */
static void repair(BlockZones *zones) {
    ARRAY_EACH (index, &zones->stale) {
        ZoneBlock *block = &zones->blocks[*index];
        Piece **old_pieces = block->pieces;
        uint32_t old_count = block->labels ? regions_count(block->labels) : 0;
        regions_free(block->labels);
        label_block(zones, block);
        piece_graph_remove(zones->graph, old_pieces, old_count);
        free(old_pieces);
        block->is_stale = false;
    }
    zones->stale.count = 0;
}

/* Where one walker can go. */
typedef struct {
    BlockZones *zones;
    const ZoneBlock *start_block; /* NULL for one who can go anywhere. */
    uint32_t start_label;
    const ZoneBlock *block; /* The one whose labels are asked about. */
} Reach;

static Reach reach_from(BlockZones *zones, const IndexList *closed, Tile start) {
    repair(zones);
    const ZoneBlock *block = block_at(zones, start);
    Reach reach = {zones, block, regions_at(block->labels, start), block};
    if (block->pieces[reach.start_label])
        piece_graph_start_at(zones->graph, block->pieces[reach.start_label], zones->catalog, closed);
    return reach;
}

static bool reach_has_label(void *context, uint32_t label) {
    const Reach *reach = context;
    if (!reach->start_block || (reach->block == reach->start_block && label == reach->start_label))
        return true;
    const Piece *piece = reach->block->pieces[label];
    return piece && reach->start_block->pieces[reach->start_label] &&
           piece_graph_reaches(reach->zones->graph, piece);
}

void block_zones_keep_reachable(BlockZones *zones, const IndexList *closed, Tile start, TileList *goals) {
    size_t kept = 0;
    if (catalog_is_open(zones->catalog, start)) {
        Reach reach = reach_from(zones, closed, start);
        ARRAY_EACH (goal, goals) {
            if (!catalog_is_open(zones->catalog, *goal))
                continue;
            reach.block = block_at(zones, *goal);
            if (reach_has_label(&reach, regions_at(reach.block->labels, *goal)))
                goals->items[kept++] = *goal;
        }
    }
    goals->count = kept;
}

/* The search for the closest tiles. */
typedef struct {
    Reach reach;
    Tile target;
    TileSet held;
    int32_t distance;
    TileList *closest, in_block;
} Nearest;

static bool reaches_block(Reach *reach) {
    for (uint32_t label = 0; label < regions_count(reach->block->labels); label++)
        if (reach_has_label(reach, label))
            return true;
    return false;
}

static void offer_block(Nearest *nearest, Tile place) {
    const BlockZones *zones = nearest->reach.zones;
    if (!rect_contains(zones->extent, place))
        return;
    const ZoneBlock *block = nearest->reach.block = &zones->blocks[place.y * zones->extent.width + place.x];
    if (tile_distance(rect_clamp(block->view.bounds, nearest->target), nearest->target) > nearest->distance ||
        !reaches_block(&nearest->reach))
        return;
    RegionSet set = {reach_has_label, &nearest->reach, block->view.bounds, nearest->held};
    regions_closest_in_set(block->labels, &set, nearest->target, &nearest->in_block);
    ARRAY_EACH (tile, &nearest->in_block) {
        int32_t distance = tile_distance(*tile, nearest->target);
        if (distance < nearest->distance) {
            nearest->distance = distance;
            nearest->closest->count = 0;
        }
        if (distance == nearest->distance)
            *ARRAY_ADD(nearest->closest) = *tile;
    }
}

/* Visits blocks in diamonds around the target's. No tile of one is closer than (ring - 2) * SIDE. */
static void find_closest(Reach reach, Tile target, TileSet held, TileList *closest) {
    Rect extent = reach.zones->extent;
    Tile local = local_tile(reach.zones->catalog, target), centre = {local.x / SIDE, local.y / SIDE};
    Nearest nearest = {reach, target, held, 2 * WORLD_MAX_SIDE, closest, {0}};
    for (int32_t ring = 0; ring < extent.width + extent.height && (ring - 2) * SIDE <= nearest.distance;
         ring++) {
        for (int32_t rows = -ring; rows <= ring; rows++) {
            int32_t columns = ring - abs(rows);
            offer_block(&nearest, (Tile){centre.x - columns, centre.y + rows});
            if (columns)
                offer_block(&nearest, (Tile){centre.x + columns, centre.y + rows});
        }
    }
    ARRAY_FREE(&nearest.in_block);
}

void block_zones_closest(BlockZones *zones, const IndexList *closed, Tile start, Tile target, TileSet held,
                         TileList *closest) {
    closest->count = 0;
    if (catalog_is_open(zones->catalog, start))
        find_closest(reach_from(zones, closed, start), target, held, closest);
}

void block_zones_closest_of_any(BlockZones *zones, Tile target, TileSet held, TileList *closest) {
    repair(zones);
    closest->count = 0;
    find_closest((Reach){.zones = zones}, target, held, closest);
}
