/* Locks, in order: the world's clock, characters, then rows that only ticks write. No statement changes a
 * uniquely indexed column of characters, so a game's foreign key never blocks one. */
#include "store/tick_statements.h"

#define FACING_NAMES "('[0:3]={south,west,east,north}'::text[])"
#define OPEN_PART "SELECT part FROM waystone.open_history_parts WHERE history = "
/* In a select list it streams its rows; in FROM it would store them first. A game may have an unnest too. */
#define EACH "pg_catalog.unnest"

static const Map *map_of(const Tenure *tenure, uint32_t index) {
    return &navigator_catalog(tenure->navigator)->maps.items[index];
}

static void cell_tile(Statement *statement, Tile tile) {
    cell_integer(statement, tile.x);
    cell_integer(statement, tile.y);
}

static void cell_position(Statement *statement, PixelPosition position) {
    cell_real(statement, (double)position.x / PIXEL);
    cell_real(statement, (double)position.y / PIXEL);
}

static void cell_two_nulls(Statement *statement) {
    cell_text(statement, NULL);
    cell_text(statement, NULL);
}

static void name_tick(Statement *statement, const Tenure *tenure, const Tick *tick) {
    statement_text(statement, tenure->world);
    statement_integer(statement, tick->number);
}

static void advance(Statement *statement, const Tenure *tenure, const Tick *tick) {
    const int64_t numbers[] = {tenure->rules.world_no, tenure->server_id, tenure->epoch,
                               tenure->tick,           tick->number,      tick->highest_revision,
                               tenure->placed_version};
    statement->sql = "SELECT waystone.advance_tick($1, $2, $3, $4, $5, $6, $7, $8)";
    statement_text(statement, tenure->world);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        statement_integer(statement, numbers[i]);
}

/* Reading an array costs PostgreSQL by the element, so small numbers share one. */
static int64_t pack_halves(int32_t high, int32_t low) {
    return (int64_t)((uint64_t)(uint32_t)high << 32 | (uint32_t)low);
}

#define UPDATE_MOVES(more_assignments, more_columns, bounded)                                                \
    "UPDATE waystone.characters AS c "                                                                       \
    "SET world_tile_x = x, world_tile_y = y, local_tile_x = local_tile_x + x - world_tile_x, "               \
    "local_tile_y = local_tile_y + y - world_tile_y, facing = " FACING_NAMES "[place & 3]" more_assignments  \
    " FROM (SELECT *, (place >> 32)::int AS x, (place << 32 >> 34)::int AS y "                               \
    "FROM (SELECT " EACH "($3::bigint[]) AS no, " EACH "($4::bigint[]) AS place" more_columns                \
    ") AS p) AS u "                                                                                          \
    "WHERE c.character_no = u.no AND " bounded " BETWEEN $1 AND $2"
#define MOVES_IN_TILES(bounded) UPDATE_MOVES("", "", bounded)
#define MOVES_IN_PIXELS(bounded)                                                                             \
    UPDATE_MOVES(", pixel_x = px, pixel_y = py",                                                             \
                 ", " EACH "($5::float8[]) AS px, " EACH "($6::float8[]) AS py", bounded)

typedef struct {
    int64_t lowest, highest;
} Span;

static Span span_of(const Moves *moves) {
    Span span = {INT64_MAX, 0};
    ARRAY_EACH (move, moves) {
        span.lowest = move->character_no < span.lowest ? move->character_no : span.lowest;
        span.highest = move->character_no > span.highest ? move->character_no : span.highest;
    }
    return span;
}

static void choose_join(Statement *statement, bool by_merging) {
    statement->sql =
        "SELECT set_config('enable_mergejoin', $1, true), set_config('enable_nestloop', $2, true)";
    statement_integer(statement, by_merging);
    statement_integer(statement, !by_merging);
}

static void write_moves(Statement *statement, const Moves *moves, Span span, bool in_pixels,
                        bool by_merging) {
    /* The span bounds a merge's pass along the index. For look-ups it is only checked. */
    static const char *const texts[2][2] = {{MOVES_IN_TILES("u.no"), MOVES_IN_TILES("c.character_no")},
                                            {MOVES_IN_PIXELS("u.no"), MOVES_IN_PIXELS("c.character_no")}};
    statement->sql = texts[in_pixels][by_merging];
    statement_integer(statement, span.lowest);
    statement_integer(statement, span.highest);
    statement_columns(statement, in_pixels ? "88ff" : "88");
    ARRAY_EACH (move, moves) {
        cell_integer(statement, move->character_no);
        cell_integer(statement, pack_halves(move->tile.x, move->tile.y * 4 + (int32_t)move->facing));
        if (in_pixels)
            cell_position(statement, move->position);
    }
}

size_t moves_statements(const Tenure *tenure, const Moves *moves, Statement *statements) {
    Statement *next = statements;
    Span span = span_of(moves);
    /* When many in a stretch of the index move, one pass along it is quicker than a look-up for each. */
    bool by_merging = moves->count >= 1000 && (int64_t)moves->count * 2 > span.highest - span.lowest;
    if (by_merging)
        choose_join(next++, true);
    write_moves(next++, moves, span, tenure->rules.free_motion, by_merging);
    if (by_merging)
        choose_join(next++, false);
    return (size_t)(next - statements);
}

static void write_rows(Statement *statement, const Tenure *tenure, const Tick *tick) {
    statement->sql =
        "UPDATE waystone.characters AS c "
        "SET map_id = u.map_id, local_tile_x = u.x - u.origin_x, local_tile_y = u.y - u.origin_y, "
        "world_tile_x = u.x, world_tile_y = u.y, pixel_x = u.px, pixel_y = u.py, "
        "facing = " FACING_NAMES "[u.facing], "
        "destination_tile_x = u.to_x, destination_tile_y = u.to_y, present = u.present, frozen = u.frozen, "
        "errand = u.errand::jsonb, sequence_token_no = nullif(u.token_no, 0), last_sequence = u.sequence, "
        "display_name = coalesce(u.name, c.display_name), metadata = coalesce(u.metadata::jsonb, c.metadata) "
        "FROM unnest($1::bigint[], $2::text[], $3::int[], $4::int[], $5::int[], $6::int[], $7::smallint[], "
        "$8::float8[], $9::float8[], $10::int[], $11::int[], $12::boolean[], $13::boolean[], $14::text[], "
        "$15::bigint[], $16::bigint[], $17::text[], $18::text[]) "
        "AS u (no, map_id, origin_x, origin_y, x, y, facing, px, py, to_x, to_y, present, frozen, errand, "
        "token_no, sequence, name, metadata) "
        "WHERE c.character_no = u.no";
    statement_columns(statement, "8t44442ff44bbt88tt");
    ARRAY_EACH (row, &tick->rows) {
        const Map *map = map_of(tenure, row->map);
        cell_integer(statement, row->profile->character_no);
        cell_text(statement, map->id);
        cell_tile(statement, (Tile){map->rect.x, map->rect.y});
        cell_tile(statement, row->tile);
        cell_integer(statement, row->facing);
        if (row->has_position)
            cell_position(statement, row->position);
        else
            cell_two_nulls(statement);
        if (row->has_destination)
            cell_tile(statement, row->destination);
        else
            cell_two_nulls(statement);
        cell_integer(statement, row->present);
        cell_integer(statement, row->frozen);
        cell_text(statement, row->errand);
        cell_integer(statement, row->sequence_token_no);
        cell_integer(statement, row->last_sequence);
        cell_text(statement, row->profile_changed ? row->profile->display_name : NULL);
        cell_text(statement, row->profile_changed ? row->profile->detail : NULL);
    }
}

static void write_steps(Statement *statement, const Tenure *tenure, const Tick *tick) {
    statement->sql =
        "INSERT INTO waystone.step_batches (part, world, tick, committed_at, character_nos, tiles, details) "
        "VALUES ((" OPEN_PART "'step_batches'), $1, $2, clock_timestamp(), $3, $4, $5)";
    name_tick(statement, tenure, tick);
    statement_columns(statement, "888");
    ARRAY_EACH (step, &tick->steps) {
        int64_t dx = (step->tile.x - step->previous.x) & 0x7FFF,
                dy = (step->tile.y - step->previous.y) & 0x7FFF;
        cell_integer(statement, step->character_no);
        cell_integer(statement, pack_halves(step->tile.x, step->tile.y));
        cell_integer(statement, (int64_t)tenure->map_nos[step->map] << 34 | dx << 19 | dy << 4 |
                                    step->crossed << 3 | step->kind);
    }
}

static void write_events(Statement *statement, const Tenure *tenure, const Tick *tick) {
    statement->sql =
        "INSERT INTO waystone.events (part, world, tick, committed_at, type, character_id, data) "
        "SELECT (" OPEN_PART "'events'), $1::text, $2::bigint, (SELECT clock_timestamp()), "
        "  " EACH "($3::text[]), nullif(" EACH "($4::text[]), ''), " EACH "($5::text[])::jsonb";
    name_tick(statement, tenure, tick);
    statement_columns(statement, "ttt");
    ARRAY_EACH (event, &tick->events) {
        cell_text(statement, event->type);
        cell_text(statement, tick->event_texts.data + event->character_id_at);
        cell_text(statement, tick->event_texts.data + event->data_at);
    }
}

static void write_commands(Statement *statement, const Tenure *tenure, const Tick *tick) {
    statement->sql = "SELECT waystone.finish_commands($1, $2, $3)";
    statement_text(statement, tenure->world);
    statement_columns(statement, "8b");
    ARRAY_EACH (command, &tick->commands) {
        cell_integer(statement, command->command_id);
        cell_integer(statement, command->accepted);
    }
}

static void write_transfers(Statement *statement, const Tick *tick) {
    statement->sql = "SELECT waystone.transfer_character(no, world, landing::jsonb) "
                     "FROM unnest($1::bigint[], $2::text[], $3::text[]) AS u (no, world, landing)";
    statement_columns(statement, "8tt");
    ARRAY_EACH (transfer, &tick->transfers) {
        cell_integer(statement, transfer->character_no);
        cell_text(statement, transfer->world);
        cell_text(statement, transfer->arguments);
    }
}

static void remove_npcs(Statement *statement, const Tenure *tenure, const Tick *tick) {
    statement->sql = "DELETE FROM waystone.npcs WHERE world = $1 AND npc_id = ANY ($2::text[])";
    statement_text(statement, tenure->world);
    statement_columns(statement, "t");
    ARRAY_EACH (id, &tick->removed_npcs)
        cell_text(statement, *id);
}

void npc_columns(Statement *statement, const NpcRows *rows) {
    statement_columns(statement, "t44tt44t");
    ARRAY_EACH (row, rows) {
        cell_text(statement, row->profile->id);
        cell_tile(statement, row->tile);
        cell_text(statement, facing_name(row->facing));
        cell_text(statement, npc_state_name(row->state));
        cell_tile(statement, row->home);
        cell_text(statement, row->settings);
    }
}

static void write_npcs(Statement *statement, const Tenure *tenure, const Tick *tick) {
    statement->sql =
        "INSERT INTO waystone.npcs AS n (world, saved_tick, npc_id, world_tile_x, world_tile_y, facing, "
        "current_state, home_tile_x, home_tile_y, settings) "
        "SELECT $1::text, $2::bigint, id, x, y, facing, state, home_x, home_y, "
        "coalesce(settings, 'null')::jsonb "
        "FROM " NPC_ROWS " "
        "ON CONFLICT (world, npc_id) DO UPDATE "
        "SET saved_tick = excluded.saved_tick, facing = excluded.facing, current_state = "
        "excluded.current_state, "
        "world_tile_x = excluded.world_tile_x, world_tile_y = excluded.world_tile_y, "
        "home_tile_x = excluded.home_tile_x, home_tile_y = excluded.home_tile_y, "
        "settings = coalesce(nullif(excluded.settings, 'null'), n.settings)";
    name_tick(statement, tenure, tick);
    npc_columns(statement, &tick->npcs);
}

size_t tick_statements(const Tenure *tenure, const Tick *tick, Statement *statements) {
    Statement *next = statements;
    advance(next++, tenure, tick);
    if (tick->moves.count)
        next += moves_statements(tenure, &tick->moves, next);
    if (tick->rows.count)
        write_rows(next++, tenure, tick);
    if (tick->steps.count)
        write_steps(next++, tenure, tick);
    if (tick->events.count)
        write_events(next++, tenure, tick);
    if (tick->commands.count)
        write_commands(next++, tenure, tick);
    if (tick->transfers.count)
        write_transfers(next++, tick);
    if (tick->removed_npcs.count)
        remove_npcs(next++, tenure, tick);
    if (tick->npcs.count)
        write_npcs(next++, tenure, tick);
    return (size_t)(next - statements);
}
