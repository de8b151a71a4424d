#include "store/tick_statements.h"

/* A locked row is skipped, so that this can never deadlock with a tick: that tick is writing a later state.
 */
static const char SAVE_NPCS[] =
    "UPDATE waystone.npcs AS n "
    "SET saved_tick = $2, world_tile_x = x, world_tile_y = y, facing = due.facing, current_state = state "
    "FROM ("
    "  SELECT u.*, held.ctid AS row_id FROM " NPC_ROWS ", LATERAL ("
    "    SELECT ctid FROM waystone.npcs WHERE world = $1 AND npc_id = u.id AND saved_tick < $2 "
    "    FOR NO KEY UPDATE SKIP LOCKED) AS held"
    ") AS due "
    "WHERE n.ctid = due.row_id AND $2 <= (SELECT tick FROM waystone.world_clocks WHERE world = $1)";

bool npcs_save(Database *database, const char *world, int64_t tick, const NpcRows *rows, Error *error) {
    Statement save = {.sql = SAVE_NPCS};
    statement_text(&save, world);
    statement_integer(&save, tick);
    npc_columns(&save, rows);
    return database_execute(database, &save, error);
}
