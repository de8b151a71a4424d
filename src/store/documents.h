/* Answers that come straight from the database, whichever server owns the world. */
#ifndef WAYSTONE_STORE_DOCUMENTS_H
#define WAYSTONE_STORE_DOCUMENTS_H
#include "base/buffer.h"
#include "store/tokens.h"

typedef enum { DOCUMENT_WORLD, DOCUMENT_MAP, DOCUMENT_ASSET } DocumentKind;

typedef struct {
    bool unchanged; /* The caller has this version, so there is no content. */
    char etag[64], content_type[64];
    Buffer content;
} Document;

typedef struct {
    DocumentKind kind;
    const char *world, *name;
    const char *known_etags; /* An If-None-Match header, or NULL. */
    const TokenHash *reader; /* NULL for the admin key. */
} DocumentQuery;

/* A part of a world's catalog. What is absent fails with the SQLSTATE P0002, and what is private with 42501.
 */
MUST_CHECK bool document_read(Database *database, const DocumentQuery *wanted, Document *document,
                              Error *error);

/* These append JSON. */
MUST_CHECK bool document_read_character(Database *database, int64_t character_no, Buffer *json, Error *error);
MUST_CHECK bool document_call(Database *database, const char *function, const char *arguments, Buffer *json,
                              Error *error);
#endif
