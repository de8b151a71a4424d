/* A tick as SQL. For this folder alone. */
#ifndef WAYSTONE_STORE_TICK_STATEMENTS_H
#define WAYSTONE_STORE_TICK_STATEMENTS_H
#include "store/statement.h"
#include "store/tenure.h"

enum { MOVES_MAX_STATEMENTS = 3, TICK_MAX_STATEMENTS = MOVES_MAX_STATEMENTS + 8 };

/* Each fills as many zeroed statements as it needs, in the order that they must run, and returns how many. */
size_t tick_statements(const Tenure *tenure, const Tick *tick, Statement *statements);
size_t moves_statements(const Tenure *tenure, const Moves *moves, Statement *statements);

/* Adds NPCs as the parameters from $3 on, which NPC_ROWS reads. */
void npc_columns(Statement *statement, const NpcRows *rows);
#define NPC_ROWS                                                                                             \
    "unnest($3::text[], $4::int[], $5::int[], $6::text[], $7::text[], $8::int[], $9::int[], $10::text[]) "   \
    "AS u (id, x, y, facing, state, home_x, home_y, settings)"
#endif
