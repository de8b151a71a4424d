/* Events for game code. Add more members to the buffer that event_begin returns, each after a comma. */
#ifndef WAYSTONE_SIM_EVENTS_H
#define WAYSTONE_SIM_EVENTS_H
#include "sim/state.h"

Buffer *event_begin(Sim *sim, const char *type, Actor *actor);
/* For a character who may be gone. */
Buffer *event_begin_at(Sim *sim, const char *type, const char *character_id, uint32_t map, Tile tile);
Buffer *event_begin_for_world(Sim *sim,
                              const char *type); /* It has no members yet: the first needs no comma. */
void event_set_sender(Sim *sim, int64_t token_no, int64_t sequence); /* Of the event that was last begun. */
void event_end(Sim *sim);
void event_add(Sim *sim, const char *type, Actor *actor, const char *key, const char *text);
void event_command_done(Sim *sim, int64_t command_id, const char *character_id, const char *outcome);
void event_command_done_with_reason(Sim *sim, int64_t command_id, const char *character_id,
                                    const char *outcome, const char *reason); /* Which may be NULL. */
#endif
