/* A character's presence, and its row. */
#ifndef WAYSTONE_SIM_CHARACTER_H
#define WAYSTONE_SIM_CHARACTER_H
#include "sim/state.h"

Actor *character_new(Sim *sim, const CharacterRow *row); /* Not yet present, and with no errand. */
void character_appear(Sim *sim, Actor *actor);           /* Where it is, and with no event. */
void character_arrive(Sim *sim, Actor *actor);
void character_leave(Sim *sim, Actor *actor);
void character_check_presence(Sim *sim, Actor *actor);
void character_add_step(Sim *sim, Actor *actor, StepKind kind, Tile previous, bool crossed);
void character_add_arrival(Sim *sim, Actor *actor); /* The step from another world. */
void character_save(Sim *sim, Actor *actor);

/* These tell its own clients. A NULL value is one that was removed. */
void character_announce_private_value(Sim *sim, Actor *actor, const char *key, const char *value,
                                      bool restated);
void character_announce_result(Sim *sim, Actor *actor, const ActionResult *result, bool restated);
#endif
