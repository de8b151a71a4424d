/* Begins and ends the reason for which an actor walks. */
#ifndef WAYSTONE_SIM_ERRAND_H
#define WAYSTONE_SIM_ERRAND_H
#include "sim/state.h"

void errand_start(Sim *sim, Actor *actor, Errand errand); /* Takes the errand's memory. */
void errand_resume(Sim *sim, Actor *actor,
                   Errand errand); /* The same for one that was stored, or for none. */
void errand_end(Sim *sim, Actor *actor, Status status, Reason reason);
void errand_drop(Sim *sim, Actor *actor);                /* Replaced: no ending is announced. */
void errand_halt(Sim *sim, Actor *actor, Reason reason); /* Also ends held input. */
void errand_check(Sim *sim, Actor *actor); /* Ends it, or asks for a new route, if it is time to. */
bool errand_has_destination(const Errand *errand);
void errand_free(Errand *errand);
#endif
