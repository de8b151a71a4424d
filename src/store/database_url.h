#ifndef WAYSTONE_STORE_DATABASE_URL_H
#define WAYSTONE_STORE_DATABASE_URL_H
#include "base/error.h"

/* Refuses a URL whose fault libpq would report by quoting a part of the password. */
MUST_CHECK bool database_url_check(const char *url, Error *error);
#endif
