/* The files of one import: from the disk, or from ImportOptions.files. */
#ifndef WAYSTONE_IMPORT_SOURCE_H
#define WAYSTONE_IMPORT_SOURCE_H
#include "import/import.h"

enum { SOURCE_MAX_MIB = 1024 };

typedef ARRAY(char *) PathList;

/* Replaces the content. The error gives the cause alone: the caller knows what the file is for. */
MUST_CHECK bool source_read(const ImportOptions *options, const char *path, size_t max_mib, Buffer *content,
                            Error *error);
/* The same for a text, less its byte order mark. */
MUST_CHECK bool source_read_text(const ImportOptions *options, const char *path, Buffer *content,
                                 Error *error);

/* Adds the names of the files beside path, sorted. The caller frees each. */
void source_list_beside(const ImportOptions *options, const char *path, PathList *names);

/* The caller frees both results. */
NEVER_NULL char *path_resolve(const char *referrer, const char *reference);
NEVER_NULL char *path_stem(const char *path);
bool path_has_extension(const char *path, const char *extension); /* In any letter case. */
#endif
