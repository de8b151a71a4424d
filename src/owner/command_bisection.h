/* Finds which of an actor's commands the game refuses, by letting fewer of them into each commit. They wait
 * in their table meanwhile, and everyone else's go ahead. A zeroed Bisections is empty. */
#ifndef WAYSTONE_OWNER_COMMAND_BISECTION_H
#define WAYSTONE_OWNER_COMMAND_BISECTION_H
#include "base/table.h"
#include "sim/refusal.h"

typedef struct {
    ARRAY(struct Bisection *) all;
    Table by_character_no, by_npc_id;
} Bisections;

void bisections_narrow(Bisections *bisections, Suspects *suspects); /* Frees the suspects. */

/* Takes out of the list those that must wait. A step could be the cause too, so it gets none of a suspect's.
 */
void bisections_hold_back(Bisections *bisections, CommandList *commands, bool is_step);
void bisections_free(Bisections *bisections);
#endif
