/* Commands are read in two steps, from one snapshot: a list of those that wait, from which whole transactions
 * are chosen, and then the chosen ones' contents. */
#include "store/commands.h"

#include "store/statement.h"

enum {
    /* No further transaction is added to a batch of this size. */
    ENOUGH_COMMANDS = 20000,
    ENOUGH_BYTES = 8 << 20,
    /* A transaction of more than this takes effect in parts. */
    MOST_COMMANDS = 100000,
    MOST_BYTES = 32 << 20,
    MOST_LISTED = MOST_COMMANDS + ENOUGH_COMMANDS,
};

typedef struct {
    int64_t command_id, transaction_id, character_no, bytes;
    int64_t turn; /* The same for all of a transaction. */
} Waiting;

typedef ARRAY(Waiting) WaitingList;

/* One snapshot shows all of a transaction or none. Arrivals count as transaction 0. Compressed arguments are
 * taken to be as large as any can be. */
static const char LIST_WAITING[] =
    "(SELECT command_id, '0'::xid8, character_no, 0 FROM waystone.commands "
    " WHERE world = $world AND kind = 'arrive' ORDER BY command_id LIMIT $most) "
    "UNION ALL "
    "(SELECT command_id, transaction_id, character_no, CASE WHEN pg_column_compression(arguments) IS NULL "
    "   THEN pg_column_size(arguments) ELSE @GAME_MESSAGE_MAX_BYTES@ END "
    " FROM waystone.commands WHERE world = $world AND kind <> 'arrive' AND NOT $only_arrivals "
    " ORDER BY transaction_id, command_id LIMIT $most) "
    "LIMIT $most";

static const char READ_VERSIONS[] =
    "SELECT (SELECT catalog_version FROM waystone.worlds WHERE world = $world), "
    "  (SELECT waystone.definitions_for_simulation() FROM waystone.definitions_version WHERE version <> "
    "$version)";

static bool list_waiting(Database *database, const Ownership *ownership, CommandQuery query,
                         CommandBatch *batch, WaitingList *list, Error *error) {
    enum { BEGIN, VERSIONS, LIST, COUNT };
    Statement statements[COUNT] = {[BEGIN] = {.sql = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"},
                                   [VERSIONS] = {.sql = READ_VERSIONS},
                                   [LIST] = {.sql = LIST_WAITING}};
    bind_text(&statements[VERSIONS], "world", ownership->world);
    bind_int64(&statements[VERSIONS], "version", query.definitions_version);
    bind_text(&statements[LIST], "world", ownership->world);
    bind_int64(&statements[LIST], "most", MOST_LISTED);
    bind_boolean(&statements[LIST], "only_arrivals", query.only_arrivals);
    bool done = database_run(database, statements, COUNT, error);
    if (done) {
        batch->catalog_version = field_integer(statements[VERSIONS].result, 0, 0);
        batch->definitions = text_copy(field_text(statements[VERSIONS].result, 0, 1));
    }
    const PGresult *result = statements[LIST].result;
    bool is_outdated = batch->catalog_version > ownership->rules.catalog_version;
    for (int row = 0; done && row < PQntuples(result); row++)
        if (!is_outdated || !field_integer(result, row, 1))
            *ARRAY_ADD(list) = (Waiting){field_integer(result, row, 0), field_integer(result, row, 1),
                                         field_integer(result, row, 2), field_integer(result, row, 3), 0};
    statements_free(statements, COUNT);
    return done;
}

static int compare_turns(const void *a, const void *b) {
    const Waiting *first = a, *second = b;
    int64_t difference =
        first->turn != second->turn ? first->turn - second->turn : first->command_id - second->command_id;
    return (difference > 0) - (difference < 0);
}

/* A transaction that waited for another's lock has the later last command, so that is their order. An arrival
 * precedes whatever waited for it. */
static void put_in_order(WaitingList *list) {
    Waiting *items = list->items;
    /* The list may end in the middle of a transaction, which then waits for those before it. */
    if (list->count == MOST_LISTED && items[0].transaction_id != items[MOST_LISTED - 1].transaction_id)
        while (items[list->count - 1].transaction_id == items[MOST_LISTED - 1].transaction_id)
            list->count--;
    for (size_t i = list->count; i--;) {
        bool is_last = i + 1 == list->count || items[i + 1].transaction_id != items[i].transaction_id;
        items[i].turn = !items[i].transaction_id ? 0 : is_last ? items[i].command_id : items[i + 1].turn;
    }
    qsort(items, list->count, sizeof *items, compare_turns);
}

static size_t batch_size(const WaitingList *list) {
    size_t count = 0, first = 0; /* Of the transaction at hand. */
    int64_t bytes = 0, bytes_before = 0;
    for (; count < list->count; bytes += list->items[count++].bytes) {
        if (list->items[count].turn != list->items[first].turn) {
            if (count >= ENOUGH_COMMANDS || bytes >= ENOUGH_BYTES)
                break;
            first = count;
            bytes_before = bytes;
        }
        if (count - first >= MOST_COMMANDS || bytes - bytes_before >= MOST_BYTES)
            break;
    }
    return count;
}

static const char READ_CONTENTS[] =
    "SELECT k.command_id, k.character_no, c.character_id, k.kind, k.arguments - 'data' - 'metadata', "
    "  coalesce(k.arguments -> 'data', k.arguments -> 'metadata') "
    "FROM pg_catalog.unnest($ids) AS chosen (command_id) "
    "CROSS JOIN LATERAL (SELECT * FROM waystone.commands WHERE command_id = chosen.command_id OFFSET 0) AS k "
    "LEFT JOIN waystone.characters AS c USING (character_no)";

/* Whether any of these characters has a command under a world that it is not in. */
static const char FIND_STRAYS[] =
    "SELECT FROM waystone.characters AS c "
    "WHERE c.character_no = ANY ($character_nos) AND (c.world <> $world OR EXISTS ("
    "  SELECT FROM waystone.commands AS k WHERE k.character_no = c.character_no AND k.world <> $world OFFSET "
    "0)) "
    "LIMIT 1";

static const char REROUTE[] = "SELECT waystone.notify_servers(@NOTICE_COMMANDS@, world) "
                              "FROM waystone.reroute_commands($character_nos) AS world";

static void bind_characters(Statement *statement, const WaitingList *chosen) {
    Int64Array character_nos = bind_int64s(statement, "character_nos");
    ARRAY_EACH (waiting, chosen)
        if (waiting->character_no)
            add_int64(character_nos, waiting->character_no);
}

/* Gives only the arrivals if some commands had strayed, since those may have come before the others. An
 * arrival cannot wait: the commit may hold its character's first input. */
static bool read_contents(Database *database, const char *world, const WaitingList *chosen,
                          CommandList *commands, Error *error) {
    enum { ID, CHARACTER_NO, CHARACTER_ID, KIND, ARGUMENTS, PAYLOAD };
    Statement queries[] = {{.sql = READ_CONTENTS}, {.sql = FIND_STRAYS}, {.sql = "COMMIT"}};
    Int64Array ids = bind_int64s(&queries[0], "ids");
    ARRAY_EACH (waiting, chosen)
        add_int64(ids, waiting->command_id);
    bind_text(&queries[1], "world", world);
    bind_characters(&queries[1], chosen);
    bool done = database_run(database, queries, COUNT_OF(queries), error);
    bool has_strays = done && PQntuples(queries[1].result);
    const PGresult *result = queries[0].result;
    for (int row = 0; done && row < PQntuples(result); row++)
        if (!has_strays || strcmp(field_text(result, row, KIND), "arrive") == 0)
            *ARRAY_ADD(commands) = (GameCommand){field_integer(result, row, ID),
                                                 field_integer(result, row, CHARACTER_NO),
                                                 text_copy(field_text(result, row, CHARACTER_ID)),
                                                 text_copy(field_text(result, row, KIND)),
                                                 json_loads(field_text(result, row, ARGUMENTS), 0, NULL),
                                                 text_copy(field_text(result, row, PAYLOAD))};
    statements_free(queries, COUNT_OF(queries));
    if (!has_strays)
        return done || database_finish(database, false, error);
    Statement reroute = {.sql = REROUTE};
    bind_characters(&reroute, chosen);
    return database_execute(database, &reroute, error);
}

bool commands_read(Database *database, const Ownership *ownership, CommandQuery query, CommandBatch *batch,
                   Error *error) {
    WaitingList list = {0};
    bool done = list_waiting(database, ownership, query, batch, &list, error);
    size_t listed = list.count;
    if (!listed) {
        done = database_finish(database, done, error);
    } else {
        put_in_order(&list);
        list.count = batch_size(&list);
        done = read_contents(database, ownership->world, &list, &batch->commands, error);
    }
    batch->has_more = batch->commands.count < listed;
    ARRAY_FREE(&list);
    return done;
}

void command_batch_free(CommandBatch *batch) {
    free(batch->definitions);
    command_list_free(&batch->commands);
}
