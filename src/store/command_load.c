#include "store/statement.h"
#include "store/tenure.h"

enum { COMMANDS_A_TICK = 20000 };
enum { ID, CHARACTER_NO, CHARACTER_ID, KIND, ARGUMENTS, PAYLOAD };

/* A character's command belongs to the world that holds its row now, so none needs forwarding. One snapshot
 * shows all of a transaction or none, and WITH TIES never cuts one in two. A transaction that waited for
 * another's lock has the later last command, so that is their order. An arrival precedes whatever waited for
 * it. */
static const char READ_COMMANDS[] =
    "SELECT command_id, character_no, character_id, kind, arguments - 'data' - 'metadata', "
    "  coalesce(arguments -> 'data', arguments -> 'metadata') "
    "FROM ("
    "  SELECT k.command_id, k.character_no, c.character_id, k.kind, k.arguments, "
    "    CASE k.kind WHEN 'arrive' THEN 0 "
    "      ELSE max(k.command_id) OVER (PARTITION BY k.transaction_id) END AS turn "
    "  FROM waystone.commands AS k "
    "  LEFT JOIN waystone.characters AS c USING (character_no) "
    "  WHERE coalesce(c.world, k.world) = $1 AND (k.kind = 'arrive' OR NOT $3) "
    "  ORDER BY turn "
    "  FETCH FIRST ($2::bigint) ROWS WITH TIES"
    ") AS due "
    "ORDER BY turn, command_id";

static bool apply(const Tenure *tenure, Database *database, Sim *sim, bool only_arrivals, bool *more,
                  Error *error) {
    Statement query = {.sql = READ_COMMANDS};
    statement_text(&query, tenure->world);
    statement_integer(&query, COMMANDS_A_TICK);
    statement_integer(&query, only_arrivals);
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    NumberList absent = {0};
    for (int row = 0; row < PQntuples(result); row++)
        if (field_text(result, row, CHARACTER_ID) &&
            !sim_has_character(sim, field_integer(result, row, CHARACTER_NO)))
            *ARRAY_ADD(&absent) = field_integer(result, row, CHARACTER_NO);
    bool done = tenure_load_characters(tenure, database, &absent, sim, error);
    for (int row = 0; done && row < PQntuples(result); row++) {
        json_t *arguments = json_loads(field_text(result, row, ARGUMENTS), 0, NULL);
        sim_apply_command(sim,
                          &(Command){field_integer(result, row, ID), field_integer(result, row, CHARACTER_NO),
                                     field_text(result, row, CHARACTER_ID), field_text(result, row, KIND),
                                     arguments, field_text(result, row, PAYLOAD)});
        json_decref(arguments);
    }
    *more = PQntuples(result) >= COMMANDS_A_TICK;
    ARRAY_FREE(&absent);
    PQclear(result);
    return done;
}

bool tenure_apply_commands(const Tenure *tenure, Database *database, Sim *sim, bool *more, Error *error) {
    return apply(tenure, database, sim, false, more, error);
}

bool tenure_apply_arrivals(const Tenure *tenure, Database *database, Sim *sim, Error *error) {
    bool more;
    return apply(tenure, database, sim, true, &more, error);
}
