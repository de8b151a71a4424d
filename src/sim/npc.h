/* What an NPC does next. */
#ifndef WAYSTONE_SIM_NPC_H
#define WAYSTONE_SIM_NPC_H
#include "sim/state.h"

void npc_think(Sim *sim, Actor *actor);
void npc_steer(Sim *sim, Actor *actor, const Tile *home, const json_t *settings);
NpcState npc_state(const Actor *actor);
NpcRow npc_save(Actor *actor);
void npc_free(Npc *npc);
#endif
