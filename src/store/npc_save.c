#include "store/npc_save.h"

#include "store/tick_statements.h"

/* A locked row is skipped, so that this can never deadlock with a tick: that tick is writing a later state.
 */
static const char SAVE_NPCS[] =
    "UPDATE waystone.npcs AS n "
    "SET saved_tick = tick, world_tile_x = x, world_tile_y = y, facing = due.facing, current_state = state "
    "FROM ("
    "  SELECT u.*, held.ctid AS row_id FROM " NPC_ROWS ", LATERAL ("
    "    SELECT ctid FROM waystone.npcs WHERE world = u.world AND npc_id = u.id AND saved_tick < u.tick "
    "    FOR NO KEY UPDATE SKIP LOCKED) AS held"
    ") AS due "
    "WHERE n.ctid = due.row_id AND $tick <= (SELECT tick FROM waystone.world_clocks WHERE world = $world)";

bool npcs_save(Database *database, const char *world, int64_t tick, const NpcRows *rows, Error *error) {
    Statement save = {.sql = SAVE_NPCS};
    bind_text(&save, "world", world);
    bind_int64(&save, "tick", tick);
    npc_columns_add(npc_columns_bind(&save), world, tick, rows);
    return database_execute(database, &save, error);
}
