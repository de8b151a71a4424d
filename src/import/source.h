/* The files of one import: from the disk, or from ImportOptions.files. */
#ifndef WAYSTONE_IMPORT_SOURCE_H
#define WAYSTONE_IMPORT_SOURCE_H
#include "import/import.h"

enum { SOURCE_MAX_MIB = 1024 };

typedef ARRAY(char *) PathList;

typedef struct {
    int descriptor;
    const char *memory;
    size_t size, position;
} Source;

/* Errors here give the cause alone: the caller knows what the file is for. */
MUST_CHECK bool source_open(const ImportOptions *options, const char *path, size_t max_mib, Source *source,
                            Error *error);
MUST_CHECK bool source_take(Source *source, size_t max_bytes, Buffer *content, Error *error); /* Appends. */
void source_close(Source *source); /* Also after a failed open. */

/* Drops a byte order mark and ends the text with a NUL. Fails if it is blank or holds a NUL. */
MUST_CHECK bool source_check_text(Buffer *content, Error *error);

/* A whole file, into an empty buffer. */
MUST_CHECK bool source_read(const ImportOptions *options, const char *path, size_t max_mib, Buffer *content,
                            Error *error);
MUST_CHECK bool source_read_text(const ImportOptions *options, const char *path, Buffer *content,
                                 Error *error);

/* Adds the names of the files beside path, sorted. The caller frees each. */
void source_list_beside(const ImportOptions *options, const char *path, PathList *names);

/* The first file with this extension in path's folder, or else in the nearest folder above. The caller frees
 * it. */
char *source_find_above(const ImportOptions *options, const char *path, const char *extension);

/* Whether path lies in the folder of the other file, or below it, once links are followed. */
bool source_is_beside_or_below(const ImportOptions *options, const char *path, const char *other);

void path_list_free(PathList *paths);

/* The caller frees both results. */
NEVER_NULL char *path_resolve(const char *referrer, const char *reference);
NEVER_NULL char *path_stem(const char *path);
bool path_has_extension(const char *path, const char *extension); /* In any letter case. */
#endif
