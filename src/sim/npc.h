/* What an NPC does next, and what the game may tell it. */
#ifndef WAYSTONE_SIM_NPC_H
#define WAYSTONE_SIM_NPC_H
#include "sim/state.h"

void npc_think(Sim *sim, Actor *actor);
void npc_note_walk_end(Sim *sim, Actor *actor);
bool npc_must_be_committed(const Actor *actor); /* Whether what is unsaved cannot wait for a later save. */
NpcState npc_state(const Actor *actor);
bool npc_can_go_home(Sim *sim, const Actor *actor);
NpcRow npc_save(Actor *actor);
void npc_free(Npc *npc);

void npc_spawn(Sim *sim, const char *id, Tile tile, const json_t *settings);
void npc_steer(Sim *sim, Actor *actor, const Tile *home, const json_t *settings);
void npc_move(Sim *sim, Actor *actor, Tile tile, int64_t command_id); /* To a tile in bounds. */
void npc_teleport(Sim *sim, Actor *actor, Tile tile);
void npc_set_target(Sim *sim, Actor *actor, const char *character_id, const char *npc_id); /* Or NULLs. */
void npc_set_metadata(Sim *sim, Actor *actor, const char *metadata);
#endif
