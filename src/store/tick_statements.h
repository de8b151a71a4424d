/* Ticks as SQL. For this folder alone. */
#ifndef WAYSTONE_STORE_TICK_STATEMENTS_H
#define WAYSTONE_STORE_TICK_STATEMENTS_H
#include "sim/tick.h"
#include "store/ownership.h"
#include "store/tick_columns.h"

typedef struct {
    const Ownership *ownership;
    const Tick *tick;
    bool checks_rows;
} TickWrite;

/* The ticks of different worlds, which share each statement. */
typedef ARRAY(TickWrite) TickWrites;

/* NOLINTBEGIN(bugprone-macro-parentheses): a declared name and a member. */
#define EACH_IN_TICKS(item, writes, member)                                                                  \
    ARRAY_EACH (write, writes)                                                                               \
        ARRAY_EACH (item, &write->tick->member)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Each adds the statements that it needs, in the order in which they must run. */
void add_clock_statement(Statements *list, const TickWrites *writes, int lock_timeout_ms);
void add_content_statements(Statements *list, const TickWrites *writes);

typedef struct {
    TextArray world, id, facing, state, settings;
    Int64Array tick;
    TileArrays tile, home;
} NpcColumns;

/* The parameters of NPC_ROWS. */
NpcColumns npc_columns_bind(Statement *statement);
void npc_columns_add(NpcColumns columns, const char *world, int64_t tick, const NpcRows *rows);
#define NPC_ROWS                                                                                             \
    "unnest($worlds, $ticks, $ids, $xs, $ys, $facings, $states, $home_xs, $home_ys, $settings) "             \
    "AS u (world, tick, id, x, y, facing, state, home_x, home_y, settings)"
#endif
