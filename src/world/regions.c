/* A run is a row's stretch of open tiles. Runs are numbered in reading order, so counting the run starts up
 * to a tile gives its run, and only runs carry a label. */
#include "world/regions.h"
#include "world/bit_rows.h"

typedef struct {
    uint32_t tile_count;
    uint16_t west, north, east, south; /* Local, and inside the region's bounds. */
} Region;

struct Regions {
    const Catalog *catalog;
    uint64_t *run_starts;
    uint32_t *runs_before; /* For each word, and one more for the total. */
    uint32_t *region_of_run;
    Region *all;
    uint32_t count;
};

/* How many runs start at or before a tile. */
static uint32_t runs_through(const Regions *regions, Tile local) {
    size_t word = bit_rows_word(regions->catalog, local);
    return regions->runs_before[word] + bits_count(regions->run_starts[word] & bits_through(local.x));
}

static int32_t run_last_column(const Regions *regions, Tile first) {
    const Catalog *catalog = regions->catalog;
    size_t row = bit_rows_word(catalog, (Tile){0, first.y});
    uint64_t ahead = bits_from(first.x) << 1;
    for (size_t word = (size_t)first.x / 64; word < catalog->words_per_row; word++, ahead = UINT64_MAX) {
        uint64_t stops = (~catalog->open[row + word] | regions->run_starts[row + word]) & ahead;
        if (stops)
            return bits_first(word, stops) - 1;
    }
    return catalog->bounds.width - 1;
}

static uint32_t find_runs(Regions *regions, const Borders *borders) {
    const Catalog *catalog = regions->catalog;
    size_t size = bit_rows_size(catalog);
    regions->run_starts = memory_resize(NULL, size, sizeof(uint64_t));
    regions->runs_before = memory_resize(NULL, size + 1, sizeof(uint32_t));
    uint32_t count = 0;
    for (size_t row = 0; row < size; row += catalog->words_per_row) {
        for (size_t word = 0; word < catalog->words_per_row; word++) {
            uint64_t parted =
                ~bits_to_west(catalog->open + row, word) | (borders ? borders->west[row + word] : 0);
            regions->run_starts[row + word] = catalog->open[row + word] & parted;
            regions->runs_before[row + word] = count;
            count += bits_count(regions->run_starts[row + word]);
        }
    }
    return regions->runs_before[size] = count;
}

static uint32_t find_root(uint32_t *parents, uint32_t run) {
    while (parents[run] != run)
        run = parents[run] = parents[parents[run]];
    return run;
}

/* Union-find, in which a run's parent never comes after it. */
static void join_runs(const Regions *regions, const Borders *borders, uint32_t *parents) {
    const Catalog *catalog = regions->catalog;
    for (int32_t y = 1; y < catalog->bounds.height; y++) {
        for (size_t word = 0; word < catalog->words_per_row; word++) {
            size_t here = (size_t)y * catalog->words_per_row + word, above = here - catalog->words_per_row;
            uint64_t joins = catalog->open[here] & catalog->open[above] &
                             ~(borders ? borders->north[here] : 0) &
                             (regions->run_starts[here] | regions->run_starts[above]);
            for (; joins; joins &= joins - 1) {
                int32_t x = bits_first(word, joins);
                uint32_t a = find_root(parents, runs_through(regions, (Tile){x, y}) - 1);
                uint32_t b = find_root(parents, runs_through(regions, (Tile){x, y - 1}) - 1);
                parents[a > b ? a : b] = a > b ? b : a;
            }
        }
    }
}

static void add_run(Region *region, Tile first, int32_t last_column) {
    if (!region->tile_count)
        *region = (Region){.west = (uint16_t)first.x, .north = (uint16_t)first.y};
    region->tile_count += (uint32_t)(last_column - first.x + 1);
    region->south = (uint16_t)first.y;
    if (first.x < region->west)
        region->west = (uint16_t)first.x;
    if (last_column > region->east)
        region->east = (uint16_t)last_column;
}

static void measure_regions(Regions *regions) {
    const Catalog *catalog = regions->catalog;
    regions->all = memory_zeroed(regions->count, sizeof(Region));
    const uint64_t *starts = regions->run_starts;
    const uint32_t *region = regions->region_of_run;
    for (int32_t y = 0; y < catalog->bounds.height; y++) {
        for (size_t word = 0; word < catalog->words_per_row; word++) {
            for (uint64_t bits = *starts++; bits; bits &= bits - 1) {
                Tile first = {bits_first(word, bits), y};
                add_run(&regions->all[*region++], first, run_last_column(regions, first));
            }
        }
    }
}

Regions *regions_new_within(const Catalog *catalog, const Borders *borders) {
    Regions *regions = NEW(Regions);
    regions->catalog = catalog;
    uint32_t run_count = find_runs(regions, borders);
    uint32_t *labels = regions->region_of_run = memory_zeroed(run_count, sizeof(uint32_t));
    for (uint32_t run = 0; run < run_count; run++)
        labels[run] = run;
    join_runs(regions, borders, labels);
    for (uint32_t run = 0; run < run_count; run++)
        labels[run] = labels[run] == run ? regions->count++ : labels[labels[run]];
    measure_regions(regions);
    return regions;
}

Regions *regions_new(const Catalog *catalog) {
    return regions_new_within(catalog, NULL);
}

void regions_free(Regions *regions) {
    if (!regions)
        return;
    free(regions->run_starts);
    free(regions->runs_before);
    free(regions->region_of_run);
    free(regions->all);
    free(regions);
}

uint32_t regions_count(const Regions *regions) {
    return regions->count;
}

uint32_t regions_at(const Regions *regions, Tile tile) {
    if (!catalog_is_open(regions->catalog, tile))
        return NO_REGION;
    return regions->region_of_run[runs_through(regions, local_tile(regions->catalog, tile)) - 1];
}

uint32_t regions_tile_count(const Regions *regions, uint32_t region) {
    return regions->all[region].tile_count;
}

Rect regions_bounds(const Regions *regions, uint32_t region) {
    Region found = regions->all[region];
    Tile origin = world_tile_of(regions->catalog, (Tile){found.west, found.north});
    return (Rect){origin.x, origin.y, found.east - found.west + 1, found.south - found.north + 1};
}

size_t regions_bytes(const Regions *regions) {
    size_t size = bit_rows_size(regions->catalog);
    return size * (sizeof(uint64_t) + sizeof(uint32_t)) + regions->runs_before[size] * sizeof(uint32_t) +
           regions->count * sizeof(Region);
}

/* The search for the closest tiles, in local tiles. */
typedef struct {
    const Regions *regions;
    const RegionSet *set;
    Rect bounds;
    Tile target;
    int32_t distance;
    TileList *closest;
} Nearest;

static int32_t run_first_column(const Regions *regions, int32_t y, uint32_t run) {
    size_t row = bit_rows_word(regions->catalog, (Tile){0, y}), word = 0;
    while (regions->runs_before[row + word + 1] <= run)
        word++;
    uint64_t starts = regions->run_starts[row + word];
    for (uint32_t skipped = regions->runs_before[row + word]; skipped < run; skipped++)
        starts &= starts - 1;
    return bits_first(word, starts);
}

/* False if the tile is near enough, but left out of the set. */
static bool offer_tile(Nearest *nearest, Tile local) {
    int32_t distance = tile_distance(local, nearest->target);
    Tile tile = world_tile_of(nearest->regions->catalog, local);
    if (distance > nearest->distance)
        return true;
    if (tile_set_has(nearest->set->left_out, tile))
        return false;
    if (distance < nearest->distance) {
        nearest->distance = distance;
        nearest->closest->count = 0;
    }
    *ARRAY_ADD(nearest->closest) = tile;
    return true;
}

/* False if a run beyond this one may hold a closer tile of the set. */
static bool offer_run(Nearest *nearest, int32_t y, uint32_t run) {
    const Regions *regions = nearest->regions;
    if (!nearest->set->has(nearest->set->context, regions->region_of_run[run]))
        return false;
    Tile first = {run_first_column(regions, y, run), y};
    Rect tiles = {first.x, y, run_last_column(regions, first) - first.x + 1, 1};
    Tile tile = rect_clamp(tiles, nearest->target);
    if (offer_tile(nearest, tile))
        return true;
    for (Facing facing = FACING_WEST; facing <= FACING_EAST; facing++) {
        Tile next = tile_step(tile, facing);
        while (rect_contains(tiles, next) && !offer_tile(nearest, next))
            next = tile_step(next, facing);
    }
    return false;
}

/* Offers the set's first run on each side of the target, looking no farther than the best so far. */
static void offer_row(Nearest *nearest, int32_t y) {
    const Regions *regions = nearest->regions;
    int32_t x = nearest->target.x, reach = nearest->distance - abs(y - nearest->target.y);
    if (reach < 0 || !rect_contains(nearest->bounds, (Tile){x, y}))
        return;
    uint32_t row_first = regions->runs_before[bit_rows_word(regions->catalog, (Tile){0, y})];
    uint32_t west = runs_through(regions, rect_clamp(nearest->bounds, (Tile){x - reach, y}));
    uint32_t middle = runs_through(regions, (Tile){x, y});
    uint32_t east = runs_through(regions, rect_clamp(nearest->bounds, (Tile){x + reach, y}));
    for (uint32_t after = middle; after >= west && after > row_first; after--)
        if (offer_run(nearest, y, after - 1))
            break;
    for (uint32_t run = middle; run < east; run++)
        if (offer_run(nearest, y, run))
            break;
}

void regions_closest_in_set(const Regions *regions, const RegionSet *set, Tile target, TileList *closest) {
    Tile origin = local_tile(regions->catalog, (Tile){set->bounds.x, set->bounds.y});
    /* Clamping takes the same amount off the distance to every tile within the bounds. */
    Nearest nearest = {regions,
                       set,
                       {origin.x, origin.y, set->bounds.width, set->bounds.height},
                       local_tile(regions->catalog, rect_clamp(set->bounds, target)),
                       2 * WORLD_MAX_SIDE,
                       closest};
    closest->count = 0;
    for (int32_t rows = 0; rows <= nearest.distance && rows < set->bounds.height; rows++) {
        offer_row(&nearest, nearest.target.y - rows);
        if (rows)
            offer_row(&nearest, nearest.target.y + rows);
    }
}

static bool is_wanted(void *wanted, uint32_t region) {
    return *(uint32_t *)wanted == region || *(uint32_t *)wanted == NO_REGION;
}

void regions_all_closest(const Regions *regions, uint32_t region, Tile target, TileSet left_out,
                         TileList *closest) {
    Rect bounds = region == NO_REGION ? regions->catalog->bounds : regions_bounds(regions, region);
    regions_closest_in_set(regions, &(RegionSet){is_wanted, &region, bounds, left_out}, target, closest);
}

bool regions_closest(const Regions *regions, uint32_t region, Tile target, Tile *closest) {
    TileList tiles = {0};
    regions_all_closest(regions, region, target, NO_TILES, &tiles);
    bool found = tiles.count > 0;
    if (found)
        *closest = tiles.items[0];
    ARRAY_FREE(&tiles);
    return found;
}
