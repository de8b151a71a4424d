/* Which pieces of a world are connected, as pieces come and go. Pieces that touch are *joined* into one zone,
 * or only *linked* if a gate's outline parts them. So the same gates cover all of a zone. */
#ifndef WAYSTONE_WORLD_PIECE_GRAPH_H
#define WAYSTONE_WORLD_PIECE_GRAPH_H
#include "world/catalog.h"

typedef struct PieceGraph PieceGraph;
typedef struct Piece Piece;

PieceGraph *piece_graph_new(void);
void piece_graph_free(PieceGraph *graph); /* With its pieces. */

Piece *piece_graph_add(PieceGraph *graph, Tile sample); /* Any one of its tiles. */
/* Merging two zones costs as much as the smaller. Repeating a call changes nothing. */
void piece_graph_connect(PieceGraph *graph, Piece *a, Piece *b, bool are_parted);
/* Frees pieces, none of which is joined to another of them; skips NULL. Splitting a zone costs as much as the
 * smaller part, and finding that it stays whole costs as much as the way round. */
void piece_graph_remove(PieceGraph *graph, Piece **pieces, size_t count);

/* Chooses the walker that piece_graph_reaches answers for, until the graph changes. Borrows its arguments. */
void piece_graph_start_at(PieceGraph *graph, const Piece *start, const Catalog *catalog,
                          const IndexList *closed);
/* Keeps what it learns, so that many questions together cost about one flood of the zones. */
bool piece_graph_reaches(PieceGraph *graph, const Piece *goal);
#endif
