/* Gathers a world's solid tiles, a map at a time, and counts why each is solid. */
#ifndef WAYSTONE_IMPORT_SOLIDS_H
#define WAYSTONE_IMPORT_SOLIDS_H
#include "import/footprint.h"
#include "import/solid_rules.h"

/* What a tile or a shape does where it lies. */
typedef uint8_t Traits;
enum { TRAIT_HAS_TILE = 2, TRAIT_SOLID = 4, TRAIT_SHAPE = 8 };
Traits traits_of_verdict(int verdict);

typedef struct {
    Traits *items; /* By gid. */
    uint32_t count;
} TraitTable;

typedef struct Solids Solids;

Solids *solids_new(Importer *importer, SolidRules *rules); /* Borrows both. */
void solids_free(Solids *solids);                          /* Accepts NULL. */

/* For each map: begin; for each layer from the bottom up, enter it and add what it holds; end.
 * Of a map with chunks, only the rows that are added can be open. */
MUST_CHECK bool solids_begin_map(Solids *solids, Rect rect, bool has_chunks, bool has_neighbours);
void solids_enter_layer(Solids *solids, const Layer *layer, bool is_solid);
void solids_add_row(Solids *solids, Tile first, const uint32_t *gids, int32_t count, const TraitTable *table);
MUST_CHECK bool solids_add_footprint(Solids *solids, const Footprint *footprint, Tile shift, Traits traits);
/* In world tiles. A tile's own picture or shape acts on at least one tile. */
MUST_CHECK bool solids_add_shape(Solids *solids, const Shape *shape, Traits traits, bool belongs_to_tile);
void solids_end_map(Solids *solids, Catalog *grid); /* Opens tiles of a grid that has the map's bounds. */

void solids_count(Solids *solids, const char *cause, size_t tiles); /* Adds to a line of the summary. */
bool solids_found_nothing(const Solids *solids);

/* Once all maps lie in the catalog: closes what depends on tiles of other maps, and writes the summary's
 * lines. */
void solids_finish(Solids *solids, Catalog *catalog);
#endif
