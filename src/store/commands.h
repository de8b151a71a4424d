/* The commands that wait for a world. */
#ifndef WAYSTONE_STORE_COMMANDS_H
#define WAYSTONE_STORE_COMMANDS_H
#include "sim/input.h"
#include "store/ownership.h"

/* Gives the next whole transactions' commands, in the order in which they take effect. *more: others may be
 * waiting. With only_arrivals it gives just the second halves of changes of world. */
MUST_CHECK bool commands_read(Database *database, const Ownership *ownership, bool only_arrivals,
                              CommandList *commands, bool *more, Error *error);
#endif
