/* The designer's custom properties, as one JSON object from name to value. */
#ifndef WAYSTONE_IMPORT_PROPERTIES_H
#define WAYSTONE_IMPORT_PROPERTIES_H
#include "import/document.h"

/* From a node's "properties", in today's list form or the old object form. A new reference, never NULL. */
json_t *properties_of(const json_t *node);

/* The value of a property that has one of the names (see name_is), and is not empty; else NULL. */
const json_t *properties_find(const json_t *properties, const char *names);
const char *properties_text(const json_t *properties, const char *names); /* NULL unless it is a string. */
bool properties_flag(const json_t *properties, const char *names);
/* The same as properties_find, but for the 0 that Tiled stores in an object reference that is not set. */
const json_t *properties_reference(const json_t *properties, const char *names);
#endif
