#include "store/notice.h"

#include "base/log.h"
#include "store/statement.h"

bool notices_listen(Database *database, Error *error) {
    return database_script(database, "LISTEN " NOTICE_CHANNEL, error);
}

int notices_socket(Database *database) {
    return PQsocket(database_connection(database));
}

bool notice_next(Database *database, Notice *notice) {
    PGconn *connection = database_connection(database);
    PGnotify *heard = PQnotifies(connection);
    if (!heard && PQconsumeInput(connection))
        heard = PQnotifies(connection);
    if (!heard)
        return false;
    *notice = (Notice){(NoticeKind)heard->extra[0], text_copy(heard->extra + (heard->extra[0] != '\0'))};
    PQfreemem(heard);
    return true;
}

void notice_send(Database *database, NoticeKind kind, const char *subject) {
    Statement call = {.sql = "SELECT waystone.notify_servers(kind => $kind, subject => $subject)"};
    bind_text(&call, "kind", (char[]){(char)kind, '\0'});
    bind_text(&call, "subject", subject);
    Error ignored;
    PQclear(database_query(database, &call, &ignored));
}

bool notices_relay(Database *database, bool is_first, bool renews) {
    Statement call = {.sql = "SELECT waystone.relay_notices(is_first => $is_first, renews => $renews)"};
    bind_boolean(&call, "is_first", is_first);
    bind_boolean(&call, "renews", renews);
    Error error;
    PGresult *result = database_query(database, &call, &error);
    bool goes_on = result ? field_boolean(result, 0, 0) : database_error_is_a_lock(&error);
    PQclear(result);
    return goes_on;
}

void notices_vacuum(Database *database) {
    Error error;
    if (!database_script(database, "VACUUM (SKIP_LOCKED) waystone.notices_to_relay", &error))
        log_warning("could not vacuum waystone.notices_to_relay: %s", error.message);
}
