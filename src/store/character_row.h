/* Reads a character from a result. For this folder alone. */
#ifndef WAYSTONE_STORE_CHARACTER_ROW_H
#define WAYSTONE_STORE_CHARACTER_ROW_H
#include "sim/tick.h"
#include "store/statement.h"

/* To be selected first, from waystone.characters AS c. */
#define CHARACTER_COLUMNS                                                                                    \
    "c.character_no, c.character_id, c.display_name, c.metadata, c.world_tile_x, c.world_tile_y, c.map_id, " \
    "c.local_tile_x, c.local_tile_y, c.facing, c.pixel_x, c.pixel_y, "                                       \
    "c.destination_tile_x, c.destination_tile_y, c.present, c.frozen, c.errand, c.sequence_token_no, "       \
    "c.last_sequence, c.hidden, extract(epoch FROM c.muted_until), c.movement, c.speed, "                    \
    "(SELECT json_object_agg(a.name, a.allowed) FROM waystone.gate_access AS a "                             \
    " WHERE a.character_no = c.character_no AND a.world = c.world) "
#define CHARACTER_IS_IN_PLAY                                                                                 \
    "NOT EXISTS (SELECT FROM waystone.deletions AS d WHERE d.character_no = c.character_no) "

enum { CHARACTER_COLUMN_COUNT = 24 };

/* A game that keeps no such rows pays for no look-up. */
#define ROWS_OF_CHARACTER(table, aggregate, condition)                                                       \
    ", CASE WHEN EXISTS (SELECT FROM waystone." table ") THEN (SELECT " aggregate " FROM waystone." table    \
    " WHERE character_no = c.character_no" condition ") END "

/* For a simulation, these follow. Values stay texts, so that their numbers keep every digit. */
#define CHARACTER_PRIVATE_COLUMNS                                                                            \
    ROWS_OF_CHARACTER("private_values", "json_object_agg(key, value::text)", "")                             \
    ROWS_OF_CHARACTER("cooldowns", "json_object_agg(name, extract(epoch FROM until))", " AND until > now()") \
    ROWS_OF_CHARACTER("action_results",                                                                      \
                      "json_agg(json_build_array(token_no, sequence, extract(epoch FROM created_at), "       \
                      "payload::text) ORDER BY created_at)",                                                 \
                      " AND created_at > now() - interval '60 s'")

/* The catalog may be NULL; then the row's map is NO_MAP. */
CharacterRow character_row_read(const PGresult *result, int row, const Catalog *catalog);
void character_row_read_private(const PGresult *result, int row, CharacterRow *character);
#endif
