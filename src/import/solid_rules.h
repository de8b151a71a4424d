/* Which names and properties mean "solid", and which seem to but were not used. docs/maps.md states the
 * rules. */
#ifndef WAYSTONE_IMPORT_SOLID_RULES_H
#define WAYSTONE_IMPORT_SOLID_RULES_H
#include "import/layer.h"

enum { MAX_SOLID_PROPERTIES = 15 };

/* What properties say. A positive verdict is the number, from 1, of the solid property that is true. */
enum { VERDICT_OPEN = -1, VERDICT_NONE = 0 };

typedef struct SolidRules SolidRules;

/* With walls_count, the guess takes "wall" for a solid name. NULL if the options name too many properties. */
SolidRules *solid_rules_new(Importer *importer, bool walls_count);
void solid_rules_free(SolidRules *rules); /* Accepts NULL. */

bool solid_rules_need_tilesets(const SolidRules *rules);
const char *solid_rules_property(const SolidRules *rules, int verdict); /* NULL past the last. */
bool solid_rules_would_take_walls(const SolidRules *rules);             /* Had walls counted. */

/* Each also remembers what it has seen. */
int solid_rules_judge_properties(SolidRules *rules, const json_t *properties);
bool solid_rules_judge_layer(SolidRules *rules, const Layer *layer);
/* For a layer that the guess leaves alone. One that is drawn from another by rules gets no warning. */
bool solid_rules_judge_art_layer(SolidRules *rules, const Layer *layer, bool is_derived);
bool solid_rules_judge_object(SolidRules *rules, const Layer *layer, const char *name, const char *type);
bool solid_rules_judge_tile_shapes(SolidRules *rules, bool has_area, bool has_lines);
/* A value of an LDtk IntGrid layer. Its name and its group's may be empty. */
bool solid_rules_judge_value(SolidRules *rules, bool in_solid_layer, int32_t number, const char *name,
                             const char *group);

void solid_rules_warn(const SolidRules *rules, bool found_nothing);
#endif
