#include "store/tick_checks.h"

void add_no_triggers_statement(Statements *list) {
    statements_add(list, "SELECT waystone.require_no_game_triggers('" STATE_UNCHECKED "')");
}

void add_constraints_statement(Statements *list) {
    statements_add(list, "SET CONSTRAINTS ALL IMMEDIATE");
}

/* A trigger may add to a name or to metadata, but may not skip a row that changes one. */
static const char CHECK_ROWS[] =
    "SELECT waystone.refuse_altered_row(c.character_id) "
    "FROM unnest($numbers, $worlds, $xs, $ys, $pixel_xs, $pixel_ys, $frozen, $names, $metadata) "
    "  AS u (no, world, x, y, px, py, frozen, name, metadata) "
    "JOIN waystone.characters AS c ON c.character_no = u.no "
    "WHERE (c.world, c.world_tile_x, c.world_tile_y, c.pixel_x, c.pixel_y, c.frozen) "
    "    <> (u.world, u.x, u.y, u.px, u.py, u.frozen) "
    "  OR (age(c.xmin) > 0 AND (c.display_name, c.metadata) <> (u.name, u.metadata::jsonb))";

typedef struct {
    Int64Array number;
    TextArray world, name, metadata;
    TileArrays tile;
    PositionArrays position;
    BooleanArray frozen;
} Columns;

/* A null is not compared. */
static void add_place(Columns columns, const Rules *rules, int64_t character_no, Tile tile,
                      PixelPosition position) {
    add_int64(columns.number, character_no);
    add_text(columns.world, rules->world);
    add_tile(columns.tile, &tile);
    add_position(columns.position, rules->free_motion ? &position : NULL);
}

void add_check_statement(Statements *list, const TickWrites *writes) {
    Statement *statement = statements_add(list, CHECK_ROWS);
    Columns columns;
    columns.number = bind_int64s(statement, "numbers");
    columns.world = bind_texts(statement, "worlds");
    columns.name = bind_texts(statement, "names");
    columns.metadata = bind_texts(statement, "metadata");
    columns.tile = bind_tiles(statement, "xs", "ys");
    columns.position = bind_positions(statement);
    columns.frozen = bind_booleans(statement, "frozen");
    EACH_IN_TICKS(move, writes, moves) {
        add_place(columns, &write->ownership->rules, move->character_no, move->tile, move->position);
        ADD_NULL(columns.frozen);
        ADD_NULL(columns.name);
        ADD_NULL(columns.metadata);
    }
    EACH_IN_TICKS(row, writes, rows) {
        add_place(columns, &write->ownership->rules, row->profile->character_no, row->tile, row->position);
        add_boolean(columns.frozen, row->frozen);
        add_text(columns.name, row->profile_changed ? row->profile->display_name : NULL);
        add_text(columns.metadata, row->profile_changed ? row->profile->detail : NULL);
    }
}
