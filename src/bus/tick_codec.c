/* A change is a row of numbers, and then its texts. Only the numbers that differ from the row before are
 * written, as differences, after a mask that says which they are. */
#include "bus/tick_codec.h"

#include "base/json.h"
#include "bus/bytes.h"
#include "world/npc_limits.h"

typedef enum {
    CHARACTER_NO,
    RECORD_ID,
    MAP,
    OTHER_MAP,
    REVISION,
    TILE_X,
    TILE_Y,
    PREVIOUS_X,
    PREVIOUS_Y,
    REQUESTED_X,
    REQUESTED_Y,
    RESOLVED_X,
    RESOLVED_Y,
    RECORD_X,
    RECORD_Y,
    RECORD_TICK,
    RECORD_D,
    FACING,
    KIND,
    FLAGS,
    STATUS,
    REASON,
    NPC_STATE,
    SETTING,
    COLUMN_COUNT
} Column;

enum { NEW_RECORD = 1, TELEPORTED = 2, IMPLIED = 4, HIDDEN = 8, STAYS = 16, RESTATED = 32 };
enum { FARTHEST = 2 * WORLD_MAX_COORDINATE, MOST_RECORD_IDS = 1 << 22 };

/* NO_RECORD and NO_MAP are -1. */
static const struct {
    int64_t least, most;
} RANGES[COLUMN_COUNT] = {[CHARACTER_NO] = {0, JSON_MAX_WHOLE},
                          [RECORD_ID] = {-1, MOST_RECORD_IDS},
                          [MAP] = {-1, WORLD_MAX_MAPS},
                          [OTHER_MAP] = {-1, WORLD_MAX_MAPS},
                          [REVISION] = {0, JSON_MAX_WHOLE},
                          [TILE_X] = {-FARTHEST, FARTHEST},
                          [TILE_Y] = {-FARTHEST, FARTHEST},
                          [PREVIOUS_X] = {-FARTHEST, FARTHEST},
                          [PREVIOUS_Y] = {-FARTHEST, FARTHEST},
                          [REQUESTED_X] = {INT32_MIN, INT32_MAX},
                          [REQUESTED_Y] = {INT32_MIN, INT32_MAX},
                          [RESOLVED_X] = {INT32_MIN, INT32_MAX},
                          [RESOLVED_Y] = {INT32_MIN, INT32_MAX},
                          [RECORD_X] = {INT32_MIN, INT32_MAX},
                          [RECORD_Y] = {INT32_MIN, INT32_MAX},
                          [RECORD_TICK] = {0, JSON_MAX_WHOLE},
                          [RECORD_D] = {0, UINT8_MAX},
                          [FACING] = {0, 3},
                          [KIND] = {0, CHANGE_DEFINITIONS},
                          [FLAGS] = {0, UINT8_MAX},
                          [STATUS] = {0, STATUS_BLOCKED},
                          [REASON] = {0, REASON_OCCUPIED},
                          [NPC_STATE] = {0, NPC_ESCORTING},
                          [SETTING] = {0, ACCESS_DENIED}};

typedef struct {
    int64_t at[COLUMN_COUNT];
} Row;

static bool is_movement(const Change *change) {
    return change->kind == CHANGE_MOVED || change->kind == CHANGE_RECORD;
}

static Row row_of(const Change *change) {
    Row row = {{[CHARACTER_NO] = change->character_no,
                [RECORD_ID] = (int32_t)change->record_id,
                [MAP] = (int32_t)change->map,
                [OTHER_MAP] = (int32_t)change->other_map,
                [TILE_X] = change->tile.x,
                [TILE_Y] = change->tile.y,
                [FACING] = change->facing,
                [KIND] = change->kind,
                [FLAGS] = change->new_record * NEW_RECORD | change->teleported * TELEPORTED |
                          change->implied * IMPLIED | change->hidden * HIDDEN | change->stays * STAYS |
                          change->restated * RESTATED,
                [STATUS] = change->status,
                [REASON] = change->reason,
                [NPC_STATE] = change->npc_state,
                [SETTING] = change->setting}};
    if (change_has_map(change)) {
        row.at[REVISION] = change->revision;
        row.at[RECORD_X] = change->record.x;
        row.at[RECORD_Y] = change->record.y;
        row.at[RECORD_TICK] = change->record.tick;
        row.at[RECORD_D] = change->record.d;
    }
    if (is_movement(change)) {
        row.at[PREVIOUS_X] = change->previous.x;
        row.at[PREVIOUS_Y] = change->previous.y;
        row.at[REQUESTED_X] = change->requested.x;
        row.at[REQUESTED_Y] = change->requested.y;
        row.at[RESOLVED_X] = change->resolved.x;
        row.at[RESOLVED_Y] = change->resolved.y;
    }
    return row;
}

static Tile tile_at(const Row *row, Column x) {
    return (Tile){(int32_t)row->at[x], (int32_t)row->at[x + 1]};
}

static Change change_of(const Row *row) {
    const int64_t *at = row->at;
    return (Change){
        .character_no = at[CHARACTER_NO],
        .resolved = tile_at(row, RESOLVED_X),
        .revision = at[REVISION],
        .record = {(int32_t)at[RECORD_X], (int32_t)at[RECORD_Y], at[RECORD_TICK], (uint8_t)at[RECORD_D]},
        .record_id = (uint32_t)at[RECORD_ID],
        .map = (uint32_t)at[MAP],
        .other_map = (uint32_t)at[OTHER_MAP],
        .tile = tile_at(row, TILE_X),
        .previous = tile_at(row, PREVIOUS_X),
        .requested = tile_at(row, REQUESTED_X),
        .kind = (uint8_t)at[KIND],
        .facing = (uint8_t)at[FACING],
        .status = (uint8_t)at[STATUS],
        .reason = (uint8_t)at[REASON],
        .npc_state = (uint8_t)at[NPC_STATE],
        .setting = (uint8_t)at[SETTING],
        .new_record = at[FLAGS] & NEW_RECORD,
        .teleported = at[FLAGS] & TELEPORTED,
        .implied = at[FLAGS] & IMPLIED,
        .hidden = at[FLAGS] & HIDDEN,
        .stays = at[FLAGS] & STAYS,
        .restated = at[FLAGS] & RESTATED};
}

static void write_row(Buffer *out, const Row *row, const Row *before) {
    int64_t mask = 0;
    for (Column column = 0; column < COLUMN_COUNT; column++)
        mask |= (int64_t)(row->at[column] != before->at[column]) << column;
    char *at = number_put(buffer_extend(out, (size_t)(COLUMN_COUNT + 1) * NUMBER_MAX_BYTES), mask);
    for (; mask; mask &= mask - 1) {
        int column = __builtin_ctzll((uint64_t)mask);
        at = number_put(at, row->at[column] - before->at[column]);
    }
    out->size = (size_t)(at - out->data);
}

static void read_row(ByteReader *reader, Row *row) {
    int64_t mask = bytes_check(reader, bytes_take_number(reader), 0, (1 << COLUMN_COUNT) - 1);
    for (; mask; mask &= mask - 1) {
        int column = __builtin_ctzll((uint64_t)mask);
        int64_t was = row->at[column];
        row->at[column] += bytes_check(reader, bytes_take_number(reader), RANGES[column].least - was,
                                       RANGES[column].most - was);
    }
}

static void write_seconds(Buffer *out, double unix_seconds) {
    int64_t bits;
    memcpy(&bits, &unix_seconds, sizeof bits);
    bytes_add_number(out, bits);
}

static double read_seconds(ByteReader *reader) {
    const double latest = 1e11;
    int64_t bits = bytes_take_number(reader);
    double unix_seconds;
    memcpy(&unix_seconds, &bits, sizeof bits);
    return unix_seconds >= 0 && unix_seconds < latest ? unix_seconds : (double)bytes_fail(reader);
}

static int64_t read_between(ByteReader *reader, int64_t least, int64_t most) {
    return bytes_check(reader, bytes_take_number(reader), least, most);
}

static size_t keep_text(ByteReader *reader, CommittedTick *tick) {
    return buffer_keep_text(&tick->texts, bytes_take_text(reader));
}

/* The layout is profile_write's, which ends with the speed in this machine's byte order. */
static void write_profile(Buffer *out, const char *bytes) {
    for (int i = 0; i < PROFILE_TEXT_COUNT; i++, bytes += strlen(bytes) + 1)
        buffer_keep_text(out, bytes);
    int32_t speed;
    memcpy(&speed, bytes, sizeof speed);
    bytes_add_number(out, speed);
}

static size_t read_profile(ByteReader *reader, CommittedTick *tick) {
    size_t at = tick->texts.size;
    for (int i = 0; i < PROFILE_TEXT_COUNT; i++)
        keep_text(reader, tick);
    int32_t speed = (int32_t)read_between(reader, 0, MAX_SPEED);
    buffer_add(&tick->texts, &speed, sizeof speed);
    return at;
}

/* A run's terrain is empty if it is the one before's. */
static void write_runs(Buffer *out, const CommittedTick *tick, const Change *change) {
    bytes_add_number(out, change->run_count);
    for (uint32_t i = 0; i < change->run_count; i++) {
        const TileRun *run = &tick->tile_runs.items[change->first_run + i];
        bytes_add_number(out, run->first.x);
        bytes_add_number(out, run->first.y);
        bytes_add_number(out, run->length);
        buffer_keep_text(
            out, i && run->terrain_at == run[-1].terrain_at ? "" : tick->texts.data + run->terrain_at);
    }
}

static void read_runs(ByteReader *reader, CommittedTick *tick, Change *change) {
    size_t count = bytes_take_count(reader);
    change->first_run = (uint32_t)tick->tile_runs.count;
    change->run_count = (uint32_t)count;
    TileRun run = {.map = change->map};
    for (size_t i = 0; i < count && !reader->failed; i++) {
        run.first.x = (int32_t)read_between(reader, -FARTHEST, FARTHEST);
        run.first.y = (int32_t)read_between(reader, -FARTHEST, FARTHEST);
        run.length = (uint32_t)read_between(reader, 0, WORLD_MAX_SIDE);
        const char *terrain = bytes_take_text(reader);
        if (*terrain || !i)
            run.terrain_at = buffer_keep_text(&tick->texts, terrain);
        *ARRAY_ADD(&tick->tile_runs) = run;
    }
}

static void write_rest(Buffer *out, const CommittedTick *tick, const Change *change) {
    if (change_has_profile(change))
        write_profile(out, tick->texts.data + change->profile_at);
    else if (change->kind == CHANGE_TILES)
        write_runs(out, tick, change);
    else if (change_has_text(change))
        buffer_add(out, tick->texts.data + change->text_at,
                   change_text_size(change, tick->texts.data + change->text_at));
    if (change->kind == CHANGE_ACTION_RESULT) {
        bytes_add_number(out, change->token_no);
        bytes_add_number(out, change->sequence);
        write_seconds(out, change->result_time);
    }
}

static void read_rest(ByteReader *reader, CommittedTick *tick, Change *change) {
    if (change_has_profile(change))
        change->profile_at = read_profile(reader, tick);
    else if (change->kind == CHANGE_TILES)
        read_runs(reader, tick, change);
    else if (change_has_text(change))
        change->text_at = keep_text(reader, tick);
    if (change_has_second_text(change))
        keep_text(reader, tick);
    if (change->kind == CHANGE_ACTION_RESULT) {
        change->token_no = bytes_take_number(reader);
        change->sequence = bytes_take_number(reader);
        change->result_time = read_seconds(reader);
    }
}

/* The owner answers every message, so of a status an edge needs only what a snapshot shows. */
static void write_status(Buffer *out, const CommittedTick *tick, const CharacterStatus *status) {
    bytes_add_number(out, status->character_no);
    bytes_add_number(out, status->access_count);
    for (uint32_t i = 0; i < status->access_count; i++) {
        const CommittedAccess *access = &tick->access.items[status->first_access + i];
        buffer_keep_text(out, tick->texts.data + access->gate_at);
        bytes_add_number(out, access->allowed);
    }
}

static void read_status(ByteReader *reader, CommittedTick *tick) {
    CharacterStatus status = {.character_no = bytes_take_number(reader),
                              .first_access = (uint32_t)tick->access.count,
                              .action_sequence = SEQUENCE_NONE};
    status.access_count = (uint32_t)bytes_take_count(reader);
    for (uint32_t i = 0; i < status.access_count && !reader->failed; i++) {
        size_t gate_at = keep_text(reader, tick);
        *ARRAY_ADD(&tick->access) = (CommittedAccess){gate_at, bytes_take_number(reader)};
    }
    *ARRAY_ADD(&tick->statuses) = status;
}

void tick_encode(Buffer *out, const CommittedTick *tick) {
    bytes_add_number(out, tick->number);
    write_seconds(out, tick->time);
    bytes_add_number(out, tick->is_step);
    bytes_add_number(out, (int64_t)tick->changes.count);
    Row before = {0};
    ARRAY_EACH (change, &tick->changes) {
        Row row = row_of(change);
        write_row(out, &row, &before);
        write_rest(out, tick, change);
        before = row;
    }
    bytes_add_number(out, (int64_t)tick->statuses.count);
    ARRAY_EACH (status, &tick->statuses)
        write_status(out, tick, status);
}

const CommittedTick *tick_decode(const char *bytes, size_t size) {
    ByteReader reader = {bytes, bytes + size, false};
    CommittedTick *tick = NEW(CommittedTick);
    tick->number = read_between(&reader, 0, JSON_MAX_WHOLE);
    tick->time = read_seconds(&reader);
    tick->is_step = bytes_take_number(&reader);
    buffer_text(&tick->texts);
    Row row = {0};
    for (size_t count = bytes_take_count(&reader); count && !reader.failed; count--) {
        read_row(&reader, &row);
        Change *change = ARRAY_ADD(&tick->changes);
        *change = change_of(&row);
        read_rest(&reader, tick, change);
    }
    for (size_t count = bytes_take_count(&reader); count && !reader.failed; count--)
        read_status(&reader, tick);
    if (!reader.failed)
        return tick;
    committed_tick_free(tick);
    return NULL;
}
