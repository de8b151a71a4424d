#include "store/database_url.h"

#include <libpq-fe.h>
#include <string.h>

#define URL_FORM                                                                                             \
    "write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with @, / and %% in a password percent-encoded"

/* A bare @ or / in a password moves the rest of it into one of these. */
static bool holds_stray_password(const PQconninfoOption *option) {
    if (!option->val || !*option->val)
        return false;
    if (strcmp(option->keyword, "port") == 0)
        return option->val[strspn(option->val, "0123456789,")] != '\0';
    if (strcmp(option->keyword, "host") == 0)
        return strchr(option->val + 1, '@') != NULL;
    return strcmp(option->keyword, "dbname") == 0 && strchr(option->val, '@');
}

bool database_url_check(const char *url, Error *error) {
    char *cause = NULL;
    PQconninfoOption *options = PQconninfoParse(url, &cause);
    bool valid = options != NULL;
    if (cause && strstr(url, "://") && strncmp(url, "postgres", strlen("postgres")) == 0)
        error_set(error, "cannot read the database URL: %.*s; " URL_FORM, (int)strcspn(cause, ":\"\n"),
                  cause);
    else if (!valid)
        error_set(error, "cannot read the database URL: it is not a PostgreSQL one; " URL_FORM);
    for (const PQconninfoOption *option = options; valid && option->keyword; option++)
        if (holds_stray_password(option))
            valid =
                FAIL(error, "cannot read the database URL: its %s is malformed; " URL_FORM, option->keyword);
    PQfreemem(cause);
    PQconninfoFree(options);
    return valid;
}
