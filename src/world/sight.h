/* Lines of sight. tests/vectors/sight.json holds cases that every version of this rule must pass. */
#ifndef WAYSTONE_WORLD_SIGHT_H
#define WAYSTONE_WORLD_SIGHT_H
#include "world/landscape.h"

/* Whether the line between the centres of any two tiles passes through no tile that blocks sight, the two
 * ends aside. Exactly through a corner, it is blocked only if both tiles beside it block. It is the same both
 * ways. A tile blocks if its terrain does, if it is out of bounds, or if one of `locked_doors` (indexes of
 * objects, rising; NULL means none) covers it. */
bool sight_is_clear(const Landscape *landscape, const IndexList *locked_doors, Tile from, Tile to);
#endif
