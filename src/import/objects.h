/* Drafts to the catalog's objects: names, tiles and settings. */
#ifndef WAYSTONE_IMPORT_OBJECTS_H
#define WAYSTONE_IMPORT_OBJECTS_H
#include "import/draft.h"

typedef struct {
    Importer *importer;
    Catalog *catalog;
    const PieceList *pieces;
    DraftList *drafts;
    json_t *index;                /* For the look-ups below. */
    bool *destinations_in_pixels; /* For each piece. */
} Objects;

/* The importer's catalog must have its tiles, and its regions. */
MUST_CHECK bool objects_add(Importer *importer, const PieceList *pieces, DraftList *drafts);

/* The rest is for npc_settings.c and portal_settings.c. */

/* By the designer's name, in any letter case: one of that piece, else of any. NULL if there is none. */
const Draft *objects_find(const Objects *objects, size_t piece, const char *name);
/* The same by a property's value: a name, or the id that Tiled stores for an object reference. */
const Draft *objects_find_referenced(const Objects *objects, size_t piece, const json_t *reference);
const Draft *objects_spawn_of(const Objects *objects, size_t piece); /* May be NULL. */
Tile objects_open_tile_near(const Objects *objects, Tile tile);

/* Each returns a new JSON object, and warns of what it cannot use. */
json_t *npc_settings(const Objects *objects, const Draft *draft);
json_t *portal_settings(const Objects *objects, const Draft *draft);

/* Fills destinations_in_pixels. Call it before portal_settings. */
void portals_settle_units(Objects *objects);
#endif
