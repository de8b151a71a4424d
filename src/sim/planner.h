/* Asks for routes, and withdraws them. */
#ifndef WAYSTONE_SIM_PLANNER_H
#define WAYSTONE_SIM_PLANNER_H
#include "sim/state.h"

void planner_request(Sim *sim, Actor *actor, bool keep_next_step);
void planner_request_later(Sim *sim, Actor *actor); /* It keeps its whole route meanwhile. */
void planner_cancel(Sim *sim, Actor *actor);        /* Also clears the route. */
void planner_give_up_route(Sim *sim, Actor *actor); /* Its next step is barred. An errand gets another. */
void planner_review_gate(Sim *sim, Actor *actor, const MapObject *gate);
void planner_free(Planner *planner);
void route_append(Route *route, const uint8_t *steps, size_t count, Tile goal);
#endif
