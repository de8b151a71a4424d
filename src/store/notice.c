#include "store/notice.h"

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
