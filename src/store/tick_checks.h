/* Statements that keep a game's triggers and constraints from changing a tick unnoticed. For this folder
 * alone. */
#ifndef WAYSTONE_STORE_TICK_CHECKS_H
#define WAYSTONE_STORE_TICK_CHECKS_H
#include "store/tick_statements.h"

#define STATE_UNCHECKED "WS101"

/* Fails with STATE_UNCHECKED if the game has a trigger on characters. */
void add_no_triggers_statement(Statements *list);

/* Fails unless the characters' rows are as the ticks wrote them. It must precede transfers. */
void add_check_statement(Statements *list, const TickWrites *writes);

/* Inside BEGIN: makes deferred constraints speak now, and not at the commit. */
void add_constraints_statement(Statements *list);
#endif
