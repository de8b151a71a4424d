#include "world/zones.h"
#include "world/bit_rows.h"

/* A zone that touches another. Numbering only these keeps a query's marks few in a world of many islands. */
typedef struct {
    Tile sample;
    uint32_t zone, first_link, link_count;
} Vertex;

/* A vertex in the high half and its neighbour in the low half, so that sorting groups them. */
typedef uint64_t Link;

struct Zones {
    const Catalog *catalog;
    Regions *pieces;
    uint32_t *vertex_of_zone; /* Vertex 0 has no links, and stands for every zone that has none. */
    ARRAY(Vertex) vertices;
    ARRAY(Link) links;
};

static void add_border(const Catalog *catalog, uint64_t *side, Tile tile) {
    Tile local = local_tile(catalog, tile);
    if (rect_contains(catalog->bounds, tile))
        side[bit_rows_word(catalog, local)] |= bit_at(local.x);
}

static void outline_gate(const Catalog *catalog, const MapObject *gate, const Borders *borders) {
    Rect rect = rect_shared(catalog->bounds, gate->rect);
    Tile last = rect_last(rect);
    for (int32_t y = rect.y; y <= last.y; y++) {
        bool sides_only = !gate->mask && y > rect.y && y < last.y && rect.width > 1;
        for (int32_t x = rect.x; x <= last.x; x += sides_only ? rect.width - 1 : 1) {
            Tile tile = {x, y}, east = {x + 1, y}, south = {x, y + 1};
            if (!object_covers(gate, tile))
                continue;
            if (!object_covers(gate, (Tile){x - 1, y}))
                add_border(catalog, borders->west, tile);
            if (!object_covers(gate, (Tile){x, y - 1}))
                add_border(catalog, borders->north, tile);
            if (!object_covers(gate, east))
                add_border(catalog, borders->west, east);
            if (!object_covers(gate, south))
                add_border(catalog, borders->north, south);
        }
    }
}

static Link vertex_at(Zones *zones, Tile tile) {
    uint32_t zone = regions_at(zones->pieces, tile);
    if (!zones->vertex_of_zone[zone]) {
        zones->vertex_of_zone[zone] = (uint32_t)zones->vertices.count;
        *ARRAY_ADD(&zones->vertices) = (Vertex){.sample = tile, .zone = zone};
    }
    return zones->vertex_of_zone[zone];
}

static int compare_links(const void *a, const void *b) {
    return (*(const Link *)a > *(const Link *)b) - (*(const Link *)a < *(const Link *)b);
}

static void link_across(Zones *zones, const uint64_t *side, Facing facing) {
    enum { RECENT_BITS = 10 };
    const Catalog *catalog = zones->catalog;
    Link recent[1 << RECENT_BITS] = {0}; /* A long border repeats one link: most repeats stop here. */
    for (size_t word = 0; word < bit_rows_size(catalog); word++) {
        for (uint64_t bits = side[word] & catalog->open[word]; bits; bits &= bits - 1) {
            Tile local = {bits_first(word % catalog->words_per_row, bits),
                          (int32_t)(word / catalog->words_per_row)};
            Tile tile = world_tile_of(catalog, local), other = tile_step(tile, facing);
            if (!catalog_is_open(catalog, other))
                continue;
            Link a = vertex_at(zones, tile), b = vertex_at(zones, other), link = a << 32 | b;
            Link *slot = &recent[link * 0x9E3779B97F4A7C15U >> (64 - RECENT_BITS)];
            if (*slot == link)
                continue;
            *ARRAY_ADD(&zones->links) = *slot = link;
            *ARRAY_ADD(&zones->links) = b << 32 | a;
        }
    }
}

static void group_links(Zones *zones) {
    Link *links = zones->links.items;
    if (!links)
        return;
    qsort(links, zones->links.count, sizeof(Link), compare_links);
    uint32_t kept = 0;
    for (size_t i = 0; i < zones->links.count; i++) {
        if (kept && links[kept - 1] == links[i])
            continue;
        Vertex *vertex = &zones->vertices.items[links[i] >> 32];
        if (!vertex->link_count++)
            vertex->first_link = kept;
        links[kept++] = links[i];
    }
    zones->links.count = zones->links.capacity = kept;
    zones->links.items = memory_resize(links, kept, sizeof(Link));
}

Borders zones_outline_gates(const Catalog *catalog) {
    Borders borders = {0};
    ARRAY_EACH (object, &catalog->objects) {
        if (!object_is_gate(object) || !rect_overlaps(object->rect, catalog->bounds))
            continue;
        if (!borders.west)
            borders = (Borders){memory_zeroed(bit_rows_size(catalog), sizeof(uint64_t)),
                                memory_zeroed(bit_rows_size(catalog), sizeof(uint64_t))};
        outline_gate(catalog, object, &borders);
    }
    return borders;
}

Zones *zones_new(const Catalog *catalog) {
    Borders borders = zones_outline_gates(catalog);
    if (!borders.west)
        return NULL;
    Zones *zones = NEW(Zones);
    zones->catalog = catalog;
    zones->pieces = regions_new_within(catalog, &borders);
    zones->vertex_of_zone = memory_zeroed(regions_count(zones->pieces), sizeof(uint32_t));
    *ARRAY_ADD(&zones->vertices) = (Vertex){0};
    link_across(zones, borders.west, FACING_WEST);
    link_across(zones, borders.north, FACING_NORTH);
    group_links(zones);
    free(borders.west);
    free(borders.north);
    return zones;
}

void zones_free(Zones *zones) {
    if (!zones)
        return;
    regions_free(zones->pieces);
    free(zones->vertex_of_zone);
    ARRAY_FREE(&zones->vertices);
    ARRAY_FREE(&zones->links);
    free(zones);
}

size_t zones_bytes(const Zones *zones) {
    return regions_bytes(zones->pieces) + regions_count(zones->pieces) * sizeof(uint32_t) +
           zones->vertices.count * sizeof(Vertex) + zones->links.count * sizeof(Link);
}

typedef enum { MARK_NONE, MARK_BARRED, MARK_FROM_START, MARK_FROM_GOAL } Mark;

typedef struct {
    Mark mark;
    IndexList reached;
    size_t spread_count, link_count; /* How many of those reached have spread, and along how many links. */
} Flood;

/* What is known so far of where one walker can go. */
typedef struct {
    const Zones *zones;
    const IndexList *closed;
    uint8_t *marks; /* By vertex. */
    Flood from_start, from_goal;
} Reach;

static void flood_add(Reach *reach, Flood *flood, uint32_t vertex) {
    reach->marks[vertex] = (uint8_t)flood->mark;
    *ARRAY_ADD(&flood->reached) = vertex;
}

static const Vertex *flood_next(const Reach *reach, const Flood *flood) {
    if (flood->spread_count == flood->reached.count)
        return NULL;
    return &reach->zones->vertices.items[flood->reached.items[flood->spread_count]];
}

/* For a vertex with no mark. */
static void flood_enter(Reach *reach, Flood *flood, uint32_t vertex) {
    if (catalog_any_covers(reach->zones->catalog, reach->closed, reach->zones->vertices.items[vertex].sample))
        reach->marks[vertex] = MARK_BARRED;
    else
        flood_add(reach, flood, vertex);
}

/* True on meeting the other flood, in which case `from` stays the next to spread. */
static bool flood_spread(Reach *reach, Flood *flood, const Vertex *from) {
    for (uint32_t i = 0; i < from->link_count; i++) {
        uint32_t vertex = (uint32_t)reach->zones->links.items[from->first_link + i];
        Mark mark = reach->marks[vertex];
        if (mark == MARK_NONE)
            flood_enter(reach, flood, vertex);
        else if (mark != MARK_BARRED && mark != flood->mark)
            return true;
    }
    flood->spread_count++;
    flood->link_count += from->link_count;
    return false;
}

/* The side that has cost less goes next, so a locked room is settled without looking at the rest. */
static bool floods_meet(Reach *reach) {
    Flood *a = &reach->from_start, *b = &reach->from_goal;
    for (;;) {
        const Vertex *next_a = flood_next(reach, a), *next_b = flood_next(reach, b);
        if (!next_a || !next_b)
            return false;
        bool a_is_cheaper = a->link_count + next_a->link_count < b->link_count + next_b->link_count;
        if (a_is_cheaper ? flood_spread(reach, a, next_a) : flood_spread(reach, b, next_b))
            return true;
    }
}

static Reach reach_from(const Zones *zones, const IndexList *closed, uint32_t zone) {
    Reach reach = {zones,
                   closed,
                   memory_zeroed(zones->vertices.count, 1),
                   {.mark = MARK_FROM_START},
                   {.mark = MARK_FROM_GOAL}};
    flood_add(&reach, &reach.from_start, zones->vertex_of_zone[zone]);
    reach.marks[0] = MARK_BARRED;
    return reach;
}

static void reach_free(Reach *reach) {
    ARRAY_FREE(&reach->from_start.reached);
    ARRAY_FREE(&reach->from_goal.reached);
    free(reach->marks);
}

/* Keeps what it learns, so that many questions together cost about one flood of the graph. */
static bool reach_has_zone(void *context, uint32_t zone) {
    Reach *reach = context;
    uint32_t vertex = reach->zones->vertex_of_zone[zone];
    if (reach->marks[vertex] != MARK_NONE)
        return reach->marks[vertex] == MARK_FROM_START;
    Flood *from_goal = &reach->from_goal;
    from_goal->reached.count = from_goal->spread_count = 0;
    flood_enter(reach, from_goal, vertex);
    bool met = floods_meet(reach);
    ARRAY_EACH (reached, &from_goal->reached) {
        if (met)
            flood_add(reach, &reach->from_start, *reached);
        else
            reach->marks[*reached] = MARK_BARRED;
    }
    return met;
}

void zones_keep_reachable(const Zones *zones, const IndexList *closed, Tile start, TileList *goals) {
    uint32_t start_zone = regions_at(zones->pieces, start);
    Reach reach = {0}; /* Most goals are settled without it. */
    size_t kept = 0;
    ARRAY_EACH (goal, goals) {
        if (catalog_any_covers(zones->catalog, closed, *goal))
            continue;
        uint32_t zone = regions_at(zones->pieces, *goal);
        if (zone != start_zone && !reach.marks)
            reach = reach_from(zones, closed, start_zone);
        if (zone == start_zone || reach_has_zone(&reach, zone))
            goals->items[kept++] = *goal;
    }
    goals->count = kept;
    reach_free(&reach);
}

/* Narrows the bounds if a short flood shows that the walker is shut in. */
static Rect reach_bounds(Reach *reach, Rect bounds) {
    enum { SHORT_FLOOD_LINKS = 64 };
    Flood *flood = &reach->from_start;
    Rect around = regions_bounds(reach->zones->pieces, flood_next(reach, flood)->zone);
    for (const Vertex *next = flood_next(reach, flood); next; next = flood_next(reach, flood)) {
        if (flood->link_count + next->link_count > SHORT_FLOOD_LINKS)
            return bounds;
        around = rect_around(around, regions_bounds(reach->zones->pieces, next->zone));
        flood_spread(reach, flood, next);
    }
    return around;
}

void zones_closest(const Zones *zones, const IndexList *closed, Tile start, Rect bounds, Tile target,
                   TileSet held, TileList *closest) {
    uint32_t zone = regions_at(zones->pieces, start);
    if (!zones->vertex_of_zone[zone]) {
        regions_all_closest(zones->pieces, zone, target, held, closest);
        return;
    }
    Reach reach = reach_from(zones, closed, zone);
    regions_closest_in_set(zones->pieces,
                           &(RegionSet){reach_has_zone, &reach, reach_bounds(&reach, bounds), held}, target,
                           closest);
    reach_free(&reach);
}
