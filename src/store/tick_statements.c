/* Locks, in order: the worlds' clocks, characters, then rows that only ticks write. No statement changes a
 * uniquely indexed column of characters, so a game's foreign key never blocks one. */
#include "store/tick_statements.h"

#include "store/step_layout.h"
#include "store/tick_checks.h"

#define FACING_NAMES "('[0:3]={south,west,east,north}'::text[])"
#define OPEN_PART "SELECT part FROM waystone.open_history_parts WHERE history = "
/* In a select list it streams its rows; in FROM it would store them first. A game may have an unnest too. */
#define EACH "pg_catalog.unnest"

void add_clock_statement(Statements *list, const TickWrites *writes, int lock_timeout_ms) {
    Statement *statement = statements_add(
        list, "SELECT waystone.advance_ticks(claimant => $server_id, lock_timeout_ms => $lock_timeout_ms, "
              "world_names => $worlds, world_nos => $world_nos, epochs => $epochs, old_ticks => $old_ticks, "
              "old_commit_nos => $old_commit_nos, new_ticks => $new_ticks, highest_revisions => $revisions, "
              "placed_versions => $placed_versions, are_empty => $are_empty)");
    bind_int64(statement, "server_id", writes->items[0].ownership->server_id);
    bind_int32(statement, "lock_timeout_ms", lock_timeout_ms);
    TextArray worlds = bind_texts(statement, "worlds");
    Int32Array world_nos = bind_int32s(statement, "world_nos");
    Int64Array epochs = bind_int64s(statement, "epochs"), old_ticks = bind_int64s(statement, "old_ticks"),
               old_commit_nos = bind_int64s(statement, "old_commit_nos"),
               new_ticks = bind_int64s(statement, "new_ticks"),
               revisions = bind_int64s(statement, "revisions"),
               placed_versions = bind_int64s(statement, "placed_versions");
    BooleanArray are_empty = bind_booleans(statement, "are_empty");
    ARRAY_EACH (write, writes) {
        const Ownership *ownership = write->ownership;
        add_text(worlds, ownership->world);
        add_int32(world_nos, ownership->rules.world_no);
        add_int64(epochs, ownership->epoch);
        add_int64(old_ticks, ownership->tick);
        add_int64(old_commit_nos, ownership->commit_no);
        add_int64(new_ticks, write->tick->number);
        add_int64(revisions, write->tick->highest_revision);
        add_int64(placed_versions, ownership->placed_version);
        add_boolean(are_empty, write->tick->present_count == 0);
    }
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
    "FROM (SELECT " EACH "($numbers) AS no, " EACH "($places) AS place" more_columns ") AS p) AS u "         \
    "WHERE c.character_no = u.no AND " bounded " BETWEEN $lowest AND $highest"
#define MOVES_IN_TILES(bounded) UPDATE_MOVES("", "", bounded)
#define MOVES_IN_PIXELS(bounded)                                                                             \
    UPDATE_MOVES(", pixel_x = px, pixel_y = py", ", " EACH "($pixel_xs) AS px, " EACH "($pixel_ys) AS py",   \
                 bounded)

typedef struct {
    int64_t count, lowest, highest;
} Span;

static Span span_of_moves(const TickWrites *writes, bool in_pixels) {
    Span span = {0, INT64_MAX, 0};
    EACH_IN_TICKS(move, writes, moves) {
        if (write->ownership->rules.free_motion != in_pixels)
            break;
        span.count++;
        span.lowest = move->character_no < span.lowest ? move->character_no : span.lowest;
        span.highest = move->character_no > span.highest ? move->character_no : span.highest;
    }
    return span;
}

static void choose_join(Statements *list, bool by_merging) {
    bind_boolean(statements_add(list, "SELECT set_config('enable_mergejoin', $merging::text, true), "
                                      "set_config('enable_nestloop', (NOT $merging)::text, true)"),
                 "merging", by_merging);
}

static void write_moves(Statements *list, const TickWrites *writes, bool in_pixels) {
    /* The span bounds a merge's pass along the index. For look-ups it is only checked. */
    static const char *const texts[2][2] = {{MOVES_IN_TILES("u.no"), MOVES_IN_TILES("c.character_no")},
                                            {MOVES_IN_PIXELS("u.no"), MOVES_IN_PIXELS("c.character_no")}};
    Span span = span_of_moves(writes, in_pixels);
    if (!span.count)
        return;
    /* When many in a stretch of the index move, one pass along it is quicker than a look-up for each. */
    bool by_merging = span.count >= 1000 && span.count * 2 > span.highest - span.lowest;
    if (by_merging)
        choose_join(list, true);
    Statement *statement = statements_add(list, texts[in_pixels][by_merging]);
    bind_int64(statement, "lowest", span.lowest);
    bind_int64(statement, "highest", span.highest);
    Int64Array numbers = bind_int64s(statement, "numbers"), places = bind_int64s(statement, "places");
    PositionArrays positions = in_pixels ? bind_positions(statement) : (PositionArrays){0};
    EACH_IN_TICKS(move, writes, moves) {
        if (write->ownership->rules.free_motion != in_pixels)
            break;
        add_int64(numbers, move->character_no);
        add_int64(places, pack_halves(move->tile.x, move->tile.y * 4 + (int32_t)move->facing));
        if (in_pixels)
            add_position(positions, &move->position);
    }
    if (by_merging)
        choose_join(list, false);
}

static void write_rows(Statements *list, const TickWrites *writes) {
    Statement *statement = statements_add(
        list,
        "UPDATE waystone.characters AS c "
        "SET map_id = u.map_id, local_tile_x = u.local_x, local_tile_y = u.local_y, "
        "world_tile_x = u.x, world_tile_y = u.y, pixel_x = u.px, pixel_y = u.py, "
        "facing = " FACING_NAMES "[u.facing], "
        "destination_tile_x = u.to_x, destination_tile_y = u.to_y, present = u.present, frozen = u.frozen, "
        "errand = u.errand::jsonb, sequence_token_no = nullif(u.token_no, 0), last_sequence = u.sequence, "
        "hidden = u.hidden, muted_until = to_timestamp(nullif(u.muted_until, 0)), "
        "display_name = coalesce(u.name, c.display_name), metadata = coalesce(u.metadata::jsonb, "
        "c.metadata), "
        "movement = coalesce(u.movement, c.movement), speed = u.speed "
        "FROM unnest($numbers, $map_ids, $local_xs, $local_ys, $xs, $ys, $facings, $pixel_xs, $pixel_ys, "
        "$to_xs, $to_ys, $present, $frozen, $errands, $token_nos, $sequences, $names, $metadata, "
        "$hidden, $muted_until, $movements, $speeds) "
        "AS u (no, map_id, local_x, local_y, x, y, facing, px, py, "
        "to_x, to_y, present, frozen, errand, token_no, sequence, name, metadata, hidden, muted_until, "
        "movement, speed) "
        "WHERE c.character_no = u.no");
    Int64Array numbers = bind_int64s(statement, "numbers"), token_nos = bind_int64s(statement, "token_nos"),
               sequences = bind_int64s(statement, "sequences");
    TextArray map_ids = bind_texts(statement, "map_ids"), errands = bind_texts(statement, "errands"),
              names = bind_texts(statement, "names"), metadata = bind_texts(statement, "metadata");
    TileArrays local_tiles = bind_tiles(statement, "local_xs", "local_ys"),
               tiles = bind_tiles(statement, "xs", "ys"),
               destinations = bind_tiles(statement, "to_xs", "to_ys");
    Int32Array facings = bind_int32s(statement, "facings");
    PositionArrays positions = bind_positions(statement);
    BooleanArray present = bind_booleans(statement, "present"), frozen = bind_booleans(statement, "frozen");
    BooleanArray hidden = bind_booleans(statement, "hidden");
    RealArray muted_until = bind_reals(statement, "muted_until"), speeds = bind_reals(statement, "speeds");
    TextArray movements = bind_texts(statement, "movements");
    EACH_IN_TICKS(row, writes, rows) {
        const Map *map = &write->ownership->catalog->maps.items[row->map];
        add_int64(numbers, row->profile->character_no);
        add_text(map_ids, map->id);
        add_tile(local_tiles, &(Tile){row->tile.x - map->rect.x, row->tile.y - map->rect.y});
        add_tile(tiles, &row->tile);
        add_int32(facings, row->facing);
        add_position(positions, row->has_position ? &row->position : NULL);
        add_tile(destinations, row->has_destination ? &row->destination : NULL);
        add_boolean(present, row->present);
        add_boolean(frozen, row->frozen);
        add_text(errands, row->errand);
        add_int64(token_nos, row->sequence_token_no);
        add_int64(sequences, row->last_sequence);
        add_text(names, row->profile_changed ? row->profile->display_name : NULL);
        add_text(metadata, row->profile_changed ? row->profile->detail : NULL);
        add_boolean(hidden, row->hidden);
        add_real(muted_until, row->muted_until);
        add_text(movements, row->profile_changed ? row->profile->movement : NULL);
        add_real(speeds, (double)row->profile->speed / SPEED_NORMAL);
    }
}

/* All worlds' steps lie end to end, and each world's row takes its slice. */
static void write_steps(Statements *list, const TickWrites *writes) {
    Statement *statement = statements_add(
        list,
        "INSERT INTO waystone.step_batches (part, world, tick, committed_at, character_nos, tiles, details) "
        "SELECT (" OPEN_PART "'step_batches'), world, tick, (SELECT clock_timestamp()), "
        "  ($numbers)[first : last], ($tiles)[first : last], ($details)[first : last] "
        "FROM unnest($worlds, $ticks, $firsts, $lasts) AS u (world, tick, first, last)");
    TextArray worlds = bind_texts(statement, "worlds");
    Int32Array firsts = bind_int32s(statement, "firsts"), lasts = bind_int32s(statement, "lasts");
    Int64Array ticks = bind_int64s(statement, "ticks"), numbers = bind_int64s(statement, "numbers"),
               tiles = bind_int64s(statement, "tiles"), details = bind_int64s(statement, "details");
    int32_t count = 0;
    ARRAY_EACH (write, writes) {
        if (!write->tick->steps.count)
            continue;
        add_text(worlds, write->ownership->world);
        add_int64(ticks, write->tick->number);
        add_int32(firsts, count + 1);
        add_int32(lasts, count += (int32_t)write->tick->steps.count);
        ARRAY_EACH (step, &write->tick->steps) {
            add_int64(numbers, step->character_no);
            add_int64(tiles, pack_halves(step->tile.x, step->tile.y));
            add_int64(details, step_pack(step, write->ownership->map_nos[step->map]));
        }
    }
}

static void write_events(Statements *list, const TickWrites *writes) {
    Statement *statement = statements_add(
        list, "INSERT INTO waystone.events (part, committed_at, world, tick, type, character_id, data, "
              "token_no, sequence) "
              "SELECT (" OPEN_PART "'events'), (SELECT clock_timestamp()), " EACH "($worlds), " EACH
              "($ticks), " EACH "($types), nullif(" EACH "($character_ids), ''), " EACH
              "($data)::jsonb, " EACH "($token_nos), " EACH "($sequences)");
    Int64Array ticks = bind_int64s(statement, "ticks"), token_nos = bind_int64s(statement, "token_nos"),
               sequences = bind_int64s(statement, "sequences");
    TextArray worlds = bind_texts(statement, "worlds"), types = bind_texts(statement, "types"),
              character_ids = bind_texts(statement, "character_ids"), data = bind_texts(statement, "data");
    EACH_IN_TICKS(event, writes, events) {
        add_text(worlds, write->ownership->world);
        add_int64(ticks, write->tick->number);
        add_text(types, event->type);
        add_text(character_ids, write->tick->event_texts.data + event->character_id_at);
        add_text(data, write->tick->event_texts.data + event->data_at);
        add_int64_if(token_nos, event->token_no, event->token_no != 0);
        add_int64_if(sequences, event->sequence, event->token_no && event->sequence != SEQUENCE_NONE);
    }
}

/* One that ended early is left in the past. */
static void write_cooldowns(Statements *list, const TickWrites *writes) {
    Statement *statement =
        statements_add(list, "INSERT INTO waystone.cooldowns (character_no, name, until) "
                             "SELECT " EACH "($numbers), " EACH "($names), to_timestamp(" EACH "($untils)) "
                             "ON CONFLICT (character_no, name) DO UPDATE SET until = excluded.until");
    Int64Array numbers = bind_int64s(statement, "numbers");
    TextArray names = bind_texts(statement, "names");
    RealArray untils = bind_reals(statement, "untils");
    EACH_IN_TICKS(cooldown, writes, cooldown_writes) {
        add_int64(numbers, cooldown->character_no);
        add_text(names, write->tick->event_texts.data + cooldown->name_at);
        add_real(untils, cooldown->until);
    }
}

static void write_commands(Statements *list, const TickWrites *writes) {
    Statement *statement =
        statements_add(list, "SELECT waystone.finish_commands(command_ids => $ids, accepted => $accepted)");
    Int64Array ids = bind_int64s(statement, "ids");
    BooleanArray accepted = bind_booleans(statement, "accepted");
    EACH_IN_TICKS(command, writes, commands) {
        add_int64(ids, command->command_id);
        add_boolean(accepted, command->accepted);
    }
}

static void write_transfers(Statements *list, const TickWrites *writes) {
    Statement *statement = statements_add(
        list, "SELECT waystone.transfer_characters(character_nos => $numbers, world_names => $worlds, "
              "landings => $landings::jsonb[])");
    Int64Array numbers = bind_int64s(statement, "numbers");
    TextArray worlds = bind_texts(statement, "worlds"), landings = bind_texts(statement, "landings");
    EACH_IN_TICKS(transfer, writes, transfers) {
        add_int64(numbers, transfer->character_no);
        add_text(worlds, transfer->world);
        add_text(landings, transfer->arguments);
    }
}

static void remove_npcs(Statements *list, const TickWrites *writes) {
    Statement *statement =
        statements_add(list, "DELETE FROM waystone.npcs AS n USING unnest($worlds, $ids) AS u (world, id) "
                             "WHERE n.world = u.world AND n.npc_id = u.id");
    TextArray worlds = bind_texts(statement, "worlds"), ids = bind_texts(statement, "ids");
    EACH_IN_TICKS(id, writes, removed_npcs) {
        add_text(worlds, write->ownership->world);
        add_text(ids, *id);
    }
}

NpcColumns npc_columns_bind(Statement *statement) {
    NpcColumns columns;
    columns.world = bind_texts(statement, "worlds");
    columns.tick = bind_int64s(statement, "ticks");
    columns.id = bind_texts(statement, "ids");
    columns.tile = bind_tiles(statement, "xs", "ys");
    columns.facing = bind_texts(statement, "facings");
    columns.state = bind_texts(statement, "states");
    columns.home = bind_tiles(statement, "home_xs", "home_ys");
    columns.settings = bind_texts(statement, "settings");
    return columns;
}

void npc_columns_add(NpcColumns columns, const char *world, int64_t tick, const NpcRows *rows) {
    ARRAY_EACH (row, rows) {
        add_text(columns.world, world);
        add_int64(columns.tick, tick);
        add_text(columns.id, row->profile->id);
        add_tile(columns.tile, &row->tile);
        add_text(columns.facing, facing_name(row->facing));
        add_text(columns.state, npc_state_name(row->state));
        add_tile(columns.home, &row->home);
        add_text(columns.settings, row->settings);
    }
}

static void write_npcs(Statements *list, const TickWrites *writes) {
    NpcColumns columns = npc_columns_bind(statements_add(
        list,
        "INSERT INTO waystone.npcs AS n (world, saved_tick, npc_id, world_tile_x, world_tile_y, facing, "
        "current_state, home_tile_x, home_tile_y, settings) "
        "SELECT world, tick, id, x, y, facing, state, home_x, home_y, coalesce(settings, 'null')::jsonb "
        "FROM " NPC_ROWS " "
        "ON CONFLICT (world, npc_id) DO UPDATE "
        "SET saved_tick = excluded.saved_tick, facing = excluded.facing, "
        "current_state = excluded.current_state, "
        "world_tile_x = excluded.world_tile_x, world_tile_y = excluded.world_tile_y, "
        "home_tile_x = excluded.home_tile_x, home_tile_y = excluded.home_tile_y, "
        "settings = coalesce(nullif(excluded.settings, 'null'), n.settings)"));
    ARRAY_EACH (write, writes)
        npc_columns_add(columns, write->ownership->world, write->tick->number, &write->tick->npcs);
}

static size_t count_at(const TickWrites *writes, size_t offset) {
    size_t count = 0;
    ARRAY_EACH (write, writes)
        count += *(const size_t *)((const char *)write->tick + offset);
    return count;
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): member is a designator. */
#define ANY(member) count_at(writes, offsetof(Tick, member.count))

static void write_characters(Statements *list, const TickWrites *writes) {
    bool checks_rows = false;
    ARRAY_EACH (write, writes)
        checks_rows |= write->checks_rows;
    if (!checks_rows)
        add_no_triggers_statement(list);
    write_moves(list, writes, false);
    write_moves(list, writes, true);
    if (ANY(rows))
        write_rows(list, writes);
    if (checks_rows)
        add_check_statement(list, writes);
}

void add_content_statements(Statements *list, const TickWrites *writes) {
    if (ANY(moves) || ANY(rows))
        write_characters(list, writes);
    if (ANY(steps))
        write_steps(list, writes);
    if (ANY(events))
        write_events(list, writes);
    if (ANY(cooldown_writes))
        write_cooldowns(list, writes);
    if (ANY(commands))
        write_commands(list, writes);
    if (ANY(transfers))
        write_transfers(list, writes);
    if (ANY(removed_npcs))
        remove_npcs(list, writes);
    if (ANY(npcs))
        write_npcs(list, writes);
}
