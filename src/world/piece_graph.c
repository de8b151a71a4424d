#include "world/piece_graph.h"
#include "base/list.h"

typedef ARRAY(Piece *) PieceList;

typedef struct {
    size_t piece_count;
    Link linked; /* Its pieces that have links. */
    size_t linked_count;
    Tile sample;   /* Under the same gates as the zone, though it may have left it. */
    Piece *anchor; /* During a removal: a piece that the other loose ends must reach. */
    uint64_t mark;
} Zone;

typedef ARRAY(Zone *) ZoneList;

struct Piece {
    Zone *zone;
    PieceList joined, links;
    Link in_graph, in_zone;
    uint64_t mark;
};

typedef struct {
    PieceList reached;
    size_t spread_count;
    uint64_t mark;
} PieceFlood;

typedef struct {
    ZoneList reached;
    size_t spread_count, work;
    uint64_t mark;
} ZoneFlood;

struct PieceGraph {
    Link pieces;
    uint64_t last_mark; /* No mark is used twice, so none is ever cleared. */
    PieceList loose_ends;
    PieceFlood floods[2];
    const Catalog *catalog;
    const IndexList *closed;
    ZoneFlood from_start, from_goal;
    uint64_t barred_mark; /* The lowest of the present walker's three marks. */
};

PieceGraph *piece_graph_new(void) {
    return NEW(PieceGraph);
}

static Zone *zone_new(Tile sample) {
    Zone *zone = NEW(Zone);
    zone->sample = sample;
    return zone;
}

static void list_as_linked(Piece *piece) {
    list_append(&piece->zone->linked, &piece->in_zone);
    piece->zone->linked_count++;
}

static void unlist_as_linked(Piece *piece) {
    link_remove(&piece->in_zone);
    piece->zone->linked_count--;
}

static void leave_zone(Piece *piece) {
    if (piece->links.count)
        unlist_as_linked(piece);
    if (!--piece->zone->piece_count)
        free(piece->zone);
}

static void enter_zone(Piece *piece, Zone *zone) {
    piece->zone = zone;
    zone->piece_count++;
    if (piece->links.count)
        list_as_linked(piece);
}

static void piece_free(Piece *piece) {
    leave_zone(piece);
    link_remove(&piece->in_graph);
    ARRAY_FREE(&piece->joined);
    ARRAY_FREE(&piece->links);
    free(piece);
}

void piece_graph_free(PieceGraph *graph) {
    LIST_EACH (Piece, piece, &graph->pieces, in_graph)
        piece_free(piece);
    ARRAY_FREE(&graph->loose_ends);
    ARRAY_FREE(&graph->floods[0].reached);
    ARRAY_FREE(&graph->floods[1].reached);
    ARRAY_FREE(&graph->from_start.reached);
    ARRAY_FREE(&graph->from_goal.reached);
    free(graph);
}

Piece *piece_graph_add(PieceGraph *graph, Tile sample) {
    Piece *piece = NEW(Piece);
    list_append(&graph->pieces, &piece->in_graph);
    enter_zone(piece, zone_new(sample));
    return piece;
}

static void piece_flood_add(PieceFlood *flood, Piece *piece) {
    piece->mark = flood->mark;
    *ARRAY_ADD(&flood->reached) = piece;
}

static PieceFlood *piece_flood_begin(PieceGraph *graph, size_t which, Piece *first) {
    PieceFlood *flood = &graph->floods[which];
    flood->reached.count = flood->spread_count = 0;
    flood->mark = ++graph->last_mark;
    piece_flood_add(flood, first);
    return flood;
}

static bool piece_flood_is_over(const PieceFlood *flood) {
    return flood->spread_count == flood->reached.count;
}

/* Spreads from one more piece. True on meeting the other flood, if there is one. */
static bool piece_flood_spread(PieceFlood *flood, const PieceFlood *other) {
    const Piece *from = flood->reached.items[flood->spread_count++];
    ARRAY_EACH (next, &from->joined) {
        if (other && (*next)->mark == other->mark)
            return true;
        if ((*next)->mark != flood->mark)
            piece_flood_add(flood, *next);
    }
    return false;
}

static void move_to_zone(const PieceFlood *flood, Zone *zone) {
    ARRAY_EACH (piece, &flood->reached) {
        leave_zone(*piece);
        enter_zone(*piece, zone);
    }
}

static size_t place_in(const PieceList *list, const Piece *piece) {
    size_t at = 0;
    while (at < list->count && list->items[at] != piece)
        at++;
    return at;
}

static void add_link(Piece *from, Piece *to) {
    if (!from->links.count)
        list_as_linked(from);
    *ARRAY_ADD(&from->links) = to;
}

void piece_graph_connect(PieceGraph *graph, Piece *a, Piece *b, bool are_parted) {
    const PieceList *of_a = are_parted ? &a->links : &a->joined, *of_b = are_parted ? &b->links : &b->joined;
    if (of_a->count < of_b->count ? place_in(of_a, b) < of_a->count : place_in(of_b, a) < of_b->count)
        return;
    if (are_parted) {
        add_link(a, b);
        add_link(b, a);
        return;
    }
    if (a->zone != b->zone) {
        bool a_is_smaller = a->zone->piece_count < b->zone->piece_count;
        PieceFlood *flood = piece_flood_begin(graph, 0, a_is_smaller ? a : b);
        while (!piece_flood_is_over(flood))
            piece_flood_spread(flood, NULL);
        move_to_zone(flood, a_is_smaller ? b->zone : a->zone);
    }
    *ARRAY_ADD(&a->joined) = b;
    *ARRAY_ADD(&b->joined) = a;
}

static void remove_from(PieceList *list, const Piece *piece) {
    size_t at = place_in(list, piece);
    list->items[at] = list->items[--list->count];
}

/* Floods from a piece and from its zone's anchor by turns. If one runs out, it has found a zone of its own.
 */
static void split_if_apart(PieceGraph *graph, Piece *piece) {
    Zone *zone = piece->zone;
    PieceFlood *flood = piece_flood_begin(graph, 0, piece),
               *other = piece_flood_begin(graph, 1, zone->anchor);
    while (!piece_flood_is_over(flood)) {
        if (piece_flood_spread(flood, other))
            return;
        PieceFlood *next = other;
        other = flood;
        flood = next;
    }
    zone->anchor = other->reached.items[0];
    move_to_zone(flood, zone_new(zone->sample));
}

/* Each part that a zone falls into holds a piece that was joined to a removed one: a loose end. */
void piece_graph_remove(PieceGraph *graph, Piece **pieces, size_t count) {
    graph->loose_ends.count = 0;
    for (size_t i = 0; i < count; i++) {
        Piece *piece = pieces[i];
        if (!piece)
            continue;
        ARRAY_EACH (other, &piece->joined) {
            remove_from(&(*other)->joined, piece);
            *ARRAY_ADD(&graph->loose_ends) = *other;
        }
        ARRAY_EACH (other, &piece->links) {
            remove_from(&(*other)->links, piece);
            if (!(*other)->links.count)
                unlist_as_linked(*other);
        }
        piece_free(piece);
    }
    ARRAY_EACH (end, &graph->loose_ends) {
        Zone *zone = (*end)->zone;
        if (!zone->anchor)
            zone->anchor = *end;
        else if (zone->anchor != *end)
            split_if_apart(graph, *end);
    }
    ARRAY_EACH (end, &graph->loose_ends)
        (*end)->zone->anchor = NULL;
}

static void zone_flood_add(ZoneFlood *flood, Zone *zone) {
    zone->mark = flood->mark;
    *ARRAY_ADD(&flood->reached) = zone;
}

void piece_graph_start_at(PieceGraph *graph, const Piece *start, const Catalog *catalog,
                          const IndexList *closed) {
    graph->catalog = catalog;
    graph->closed = closed;
    graph->barred_mark = ++graph->last_mark;
    graph->from_start.mark = ++graph->last_mark;
    graph->from_goal.mark = ++graph->last_mark;
    graph->from_start.reached.count = graph->from_start.spread_count = 0;
    graph->from_start.work = graph->from_goal.work = 0;
    zone_flood_add(&graph->from_start, start->zone);
}

/* For a zone that this walker has not marked. */
static void zone_flood_enter(PieceGraph *graph, ZoneFlood *flood, Zone *zone) {
    if (catalog_any_covers(graph->catalog, graph->closed, zone->sample))
        zone->mark = graph->barred_mark;
    else
        zone_flood_add(flood, zone);
}

static Zone *zone_flood_next(const ZoneFlood *flood) {
    return flood->spread_count < flood->reached.count ? flood->reached.items[flood->spread_count] : NULL;
}

/* True on meeting the other flood, in which case `from` stays the next to spread. */
static bool zone_flood_spread(PieceGraph *graph, ZoneFlood *flood, Zone *from) {
    LIST_EACH (Piece, piece, &from->linked, in_zone) {
        ARRAY_EACH (other, &piece->links) {
            Zone *zone = (*other)->zone;
            if (zone->mark < graph->barred_mark)
                zone_flood_enter(graph, flood, zone);
            else if (zone->mark != graph->barred_mark && zone->mark != flood->mark)
                return true;
        }
    }
    flood->spread_count++;
    flood->work += from->linked_count;
    return false;
}

/* The side that has cost less goes next, so a locked room is settled without looking at the rest. */
static bool zone_floods_meet(PieceGraph *graph) {
    ZoneFlood *a = &graph->from_start, *b = &graph->from_goal;
    for (;;) {
        Zone *next_a = zone_flood_next(a), *next_b = zone_flood_next(b);
        if (!next_a || !next_b)
            return false;
        bool a_is_cheaper = a->work + next_a->linked_count < b->work + next_b->linked_count;
        if (a_is_cheaper ? zone_flood_spread(graph, a, next_a) : zone_flood_spread(graph, b, next_b))
            return true;
    }
}

bool piece_graph_reaches(PieceGraph *graph, const Piece *goal) {
    if (goal->zone->mark >= graph->barred_mark)
        return goal->zone->mark == graph->from_start.mark;
    ZoneFlood *from_goal = &graph->from_goal;
    from_goal->reached.count = from_goal->spread_count = 0;
    zone_flood_enter(graph, from_goal, goal->zone);
    bool met = zone_floods_meet(graph);
    ARRAY_EACH (zone, &from_goal->reached) {
        if (met)
            zone_flood_add(&graph->from_start, *zone);
        else
            (*zone)->mark = graph->barred_mark;
    }
    return met;
}
