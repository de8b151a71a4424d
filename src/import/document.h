/* An editor's file as a JSON tree. Tiled's XML takes the shape of Tiled's JSON, but gives every number as a
 * string, so read fields through the functions here.
 *
 * Tile data stays out of the tree, where it would cost 40 bytes a tile: a layer holds the number of
 * a Span under SPAN_KEY. A large map has chunks by the hundred thousand, so a layer's "chunks" holds only
 * those numbers. */
#ifndef WAYSTONE_IMPORT_DOCUMENT_H
#define WAYSTONE_IMPORT_DOCUMENT_H
#include "import/importer.h"
#include "import/source.h"

#include <jansson.h>

#define SPAN_KEY "@span"

enum { DOCUMENT_MAX_VALUES = 8000000, DOCUMENT_MAX_DEPTH = 128, MAX_PIXELS = 1000000000 };

typedef struct {
    size_t offset, length;
    bool is_list; /* Numbers, whatever the layer's encoding says. */
    Rect rect;    /* Of a chunk. */
} Span;

typedef struct {
    json_t *root;
    Buffer text; /* What the spans point into. A NUL follows it. */
    ARRAY(Span) spans;
} Document;

/* Free the document after a failure too. The error gives the cause alone. */
MUST_CHECK bool document_load(Importer *importer, const char *path, Document *document);
void document_free(Document *document);

/* For document_load. The text read so far is in start, and in the document, respectively. */
MUST_CHECK bool document_parse_xml(Importer *importer, Source *source, Buffer *start, Document *document);
MUST_CHECK bool document_parse_json(Document *document, Error *error);

/* Gives node the span from offset to the present end of the text. */
void document_add_span(Document *document, json_t *node, size_t offset, bool is_list);
/* Replaces a chunk in its list with the number of its span. */
MUST_CHECK bool document_lift_chunk(Document *document, json_t *chunks, size_t index, Error *error);

Span *document_span(const Document *document, const json_t *number); /* NULL if that is no span's. */
Span *document_span_of(const Document *document, const json_t *node,
                       Error *error); /* NULL if it has no tiles. */

/* Both accept a string that spells the value, and return false for anything else. */
bool value_number(const json_t *value, double *number);
bool value_flag(const json_t *value, bool *flag);

NEVER_NULL char *
value_text(const json_t *value); /* A string as it is, the rest as JSON. The caller frees it. */

/* "#RRGGBB" or "#AARRGGBB" as 0xAARRGGBB. The # may be missing. */
bool node_color(const json_t *node, const char *key, uint32_t *color);
NEVER_NULL const char *node_text(const json_t *node, const char *key); /* "" if absent. */
NEVER_NULL const char *node_class(const json_t *node);                 /* Of a tile or an object. */
bool node_flag(const json_t *node, const char *key, bool if_absent);
/* These leave the value as it is if the field is absent. */
MUST_CHECK bool node_pixels(const json_t *node, const char *key, double *value, Error *error);
MUST_CHECK bool node_integer(const json_t *node, const char *key, int32_t min, int32_t max, int32_t *value,
                             Error *error);
MUST_CHECK bool node_rect(const json_t *node, Rect *rect, Error *error); /* In tiles. */
/* NULL if the field is absent. */
MUST_CHECK bool node_list(const json_t *node, const char *key, json_t **list, Error *error);

/* Puts the layer's name before the error, and returns false. */
bool layer_blame(const json_t *layer, Error *error);
#endif
