/* Where a walk to a requested tile may end. An intent's answer and the walk itself both ask here. */
#ifndef WAYSTONE_SIM_GOAL_H
#define WAYSTONE_SIM_GOAL_H
#include "world/mover.h"

/* Replaces `goals` with the tiles among which the shortest walk decides; none if the walk is blocked. */
void goals_for_walk(const Mover *mover, Tile start, Tile requested, bool nearest, TileList *goals);

/* The same for a walk to stand on or next to a rectangle. */
void goals_beside(const Mover *mover, Tile start, const MapObject *object, TileList *goals);

/* A large object is approached by its nearest part, which bounds the work. */
Rect goal_nearest_part(const MapObject *object, Tile start);

bool goal_is_beside(const MapObject *object, Tile tile);
#endif
