/* Clients' actions: their reach, their cooldowns, their events and their receipts. Until it ends, an action
 * is an Errand, even if it needs no walk. */
#ifndef WAYSTONE_SIM_ACTIONS_H
#define WAYSTONE_SIM_ACTIONS_H
#include "sim/state.h"

/* Performs it, refuses it, or starts the walk to its target. It also stores the input's sequence. */
void action_begin(Sim *sim, Actor *actor, const Input *input);

void action_set_reach(const Sim *sim, Errand *errand); /* By its definition, if it has one. */

/* Each ends it, with a receipt. One that raises no event gives its sequence back. */
void action_perform(Sim *sim, Actor *actor, const Errand *errand);
void action_give_up(Sim *sim, Actor *actor, const Errand *errand, ReceiptKind kind);

/* Ends the action's cooldown early, unless it lasts beyond `latest`: a later action began that one. */
void action_end_cooldown(Sim *sim, Actor *actor, const char *name, double latest);

/* Whether the client has been shown it: following must not find someone whom it cannot see. */
bool target_is_in_view(const Sim *sim, const Actor *actor, Target target);

void action_free(Action *action); /* Accepts NULL. */
#endif
