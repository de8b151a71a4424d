/* Where a walk to a requested tile may end. An intent's answer and the walk itself both ask here. */
#ifndef WAYSTONE_SIM_GOAL_H
#define WAYSTONE_SIM_GOAL_H
#include "world/navigator.h"

/* Replaces `goals` with the tiles among which the shortest walk decides; none if the walk is blocked. */
void goals_for_tile(const Navigator *navigator, const IndexList *barred, Tile start, Tile requested,
                    bool nearest, TileList *goals);

/* The same for a walk to stand on or next to a rectangle. */
void goals_beside(const Navigator *navigator, const IndexList *barred, Tile start, const MapObject *object,
                  TileList *goals);

bool goal_is_beside(const MapObject *object, Tile tile);
#endif
