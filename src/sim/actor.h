/* Where actors are, and who is told of it. */
#ifndef WAYSTONE_SIM_ACTOR_H
#define WAYSTONE_SIM_ACTOR_H
#include "sim/state.h"

void actor_put_on(Sim *sim, Actor *actor, Tile tile); /* One that is not present, on any tile of a map. */
/* Takes the profile. It keeps a tile that is open in the catalog, until actor_fit. */
Actor *actor_new(Sim *sim, Profile *profile, Tile tile, Facing facing);
void actor_free(Sim *sim, Actor *actor);
Actor *actor_find(const Sim *sim, Target target); /* NULL unless it is present, and not hidden. */
void actor_set_profile(Sim *sim, Actor *actor, Profile *profile); /* With its movement and speed. */
void actor_set_hidden(Sim *sim, Actor *actor, bool hidden);
void actor_appear(Sim *sim, Actor *actor);
void actor_disappear(Sim *sim, Actor *actor);
Change *actor_announce(Sim *sim, Actor *actor, ChangeKind kind);
Change *actor_announce_move(Sim *sim, Actor *actor, Status status);
void actor_flush_move(Sim *sim, Actor *actor);
void actor_step(Sim *sim, Actor *actor, Tile tile);
void actor_teleport(Sim *sim, Actor *actor, Tile tile); /* To its landing. It ends any walk. */
void actor_displace(Sim *sim, Actor *actor, Tile tile); /* To that very tile. A walk goes on from there. */
void actor_fit(Sim *sim, Actor *actor);                 /* Puts one that is not present on its landing. */
Change *sim_announce(Sim *sim, ChangeKind kind, uint32_t map);
void change_set_text(Sim *sim, Change *change, const char *text);
#endif
