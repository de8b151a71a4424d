/* The designer's words: cleaning them for use as names, and recognising them however they are spelt. */
#ifndef WAYSTONE_IMPORT_NAMES_H
#define WAYSTONE_IMPORT_NAMES_H
#include "base/array.h"

#include <jansson.h>
#include <stdbool.h>

typedef ARRAY(const char *) NameList;

/* Valid UTF-8 of at most max_bytes, trimmed, with _ for each bad byte and a space for each control
 * character. The caller frees it. */
NEVER_NULL char *name_clean(const char *text, size_t max_bytes);

/* The wanted name or, if taken has it, that name with _2, _3 and so on. taken is a JSON object that starts
 * empty, and gains the name. The caller frees it. */
NEVER_NULL char *name_claim(json_t *taken, const char *wanted);

/* These ignore letter case, spaces, hyphens and underscores: "NPC Spawn" is "npcspawn".
 * Words are written in lower case with | between them. */
bool name_is(const char *name, const char *words);
bool name_equal(const char *a, const char *b);
bool name_ends_with(const char *name, const char *words);
bool name_list_has(const NameList *list, const char *name);
#endif
