#include "store/ownership.h"

#include "store/migrate.h"
#include "store/statement.h"
#include "store/tick_sharing.h"

/* A read that meets a lock gives up at once, and a commit sets its own time-out. Plans are made once, when
 * tables may be tiny, and must stay index look-ups when they are not. */
bool ownership_prepare_connection(Database *database, Error *error) {
    return database_script(database,
                           "SET lock_timeout = '20ms';"
                           "SET plan_cache_mode = force_generic_plan;"
                           "SET enable_seqscan = off;"
                           "SET enable_hashjoin = off;"
                           "SET enable_mergejoin = off;"
                           "SET enable_memoize = off;"
                           "SET enable_material = off;"
                           "SET work_mem = '64MB'",
                           error);
}

static const char CLAIM[] =
    "SELECT k.server_id, k.epoch, k.tick, k.commit_no, k.committed_by, k.highest_revision, k.placed_version, "
    "  k.shared_since, array_position($worlds, k.world) - 1, w.world_no, w.created "
    "FROM waystone.claim_worlds(world_names => $worlds, claimant => $server_id, only_if_mine => "
    "$only_if_mine, "
    "  known_migrations => $migrations) AS k "
    "JOIN waystone.worlds AS w USING (world)";

enum {
    SERVER_ID,
    EPOCH,
    TICK,
    COMMIT_NO,
    COMMITTED_BY,
    HIGHEST_REVISION,
    PLACED_VERSION,
    SHARED_SINCE,
    INDEX,
    WORLD_NO,
    CREATED
};

static void read_claim(const PGresult *result, int row, Claim *claim, bool only_if_mine) {
    Ownership *ownership = claim->ownership;
    if (only_if_mine && field_int32(result, row, WORLD_NO) != ownership->rules.world_no)
        return;
    ownership->is_removed = false;
    ownership->rules.world_no = field_int32(result, row, WORLD_NO);
    ownership->rules.is_created = field_boolean(result, row, CREATED);
    claim->owned = field_integer(result, row, SERVER_ID) == ownership->server_id;
    claim->stored_tick = field_integer(result, row, TICK);
    claim->stored_commit_no = field_integer(result, row, COMMIT_NO);
    claim->tick_is_ours = field_integer(result, row, COMMITTED_BY) == ownership->server_id;
    claim->tick_is_whole = !field_text(result, row, SHARED_SINCE);
    if (claim->owned)
        ownership->epoch = field_integer(result, row, EPOCH);
    if (claim->owned && !only_if_mine) {
        ownership->tick = claim->stored_tick;
        ownership->commit_no = claim->stored_commit_no;
        ownership->highest_revision = field_integer(result, row, HIGHEST_REVISION);
        ownership->placed_version = field_integer(result, row, PLACED_VERSION);
    }
}

bool ownerships_claim(Database *database, Claim *claims, size_t count, bool only_if_mine, int lock_timeout_ms,
                      Error *error) {
    Statement statements[] = {{.sql = "SELECT set_config('lock_timeout', $lock_timeout_ms::text, true)"},
                              {.sql = CLAIM}};
    Statement *call = &statements[1];
    bind_int32(&statements[0], "lock_timeout_ms", lock_timeout_ms);
    bind_int64(call, "server_id", claims[0].ownership->server_id);
    bind_boolean(call, "only_if_mine", only_if_mine);
    bind_int32(call, "migrations", migration_count());
    TextArray worlds = bind_texts(call, "worlds");
    for (size_t i = 0; i < count; i++) {
        claims[i] = (Claim){.ownership = claims[i].ownership, .stored_commit_no = INT64_MAX};
        add_text(worlds, claims[i].ownership->world);
    }
    bool done = database_run(database, statements, COUNT_OF(statements), error);
    for (size_t i = 0; done && i < count; i++)
        claims[i].ownership->is_removed = true;
    for (int row = 0; done && row < PQntuples(call->result); row++)
        read_claim(call->result, row, &claims[field_integer(call->result, row, INDEX)], only_if_mine);
    statements_free(statements, COUNT_OF(statements));
    if (!done)
        return false;
    /* In transactions of their own: until the claim commits, a rival would end it. */
    for (Claim *claim = claims; claim < claims + count; claim++)
        if (claim->owned && !claim->tick_is_whole &&
            !tick_finish_shared(claim->ownership, database, &claim->tick_is_whole, error))
            return false;
    return true;
}

bool ownerships_release(Database *database, Ownership *const *ownerships, size_t count, Error *error) {
    Statement call = {.sql = "SELECT waystone.release_worlds(world_names => $worlds, asleep => $asleep, "
                             "claimant => $server_id)"};
    bind_int64(&call, "server_id", ownerships[0]->server_id);
    TextArray worlds = bind_texts(&call, "worlds");
    BooleanArray asleep = bind_booleans(&call, "asleep");
    for (size_t i = 0; i < count; i++) {
        add_text(worlds, ownerships[i]->world);
        add_boolean(asleep, ownerships[i]->falls_asleep);
    }
    return database_execute(database, &call, error);
}
