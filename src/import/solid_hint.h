/* What the name of a layer, a property, an object or a value suggests about collision. */
#ifndef WAYSTONE_IMPORT_SOLID_HINT_H
#define WAYSTONE_IMPORT_SOLID_HINT_H

/* From HINT_MAYBE_SOLID on, a name that is not used gets a warning. */
typedef enum { HINT_NONE, HINT_NEGATED, HINT_PASSABLE, HINT_MAYBE_SOLID, HINT_WALL, HINT_SOLID } SolidHint;

/* A number at the end, as in "Walls 2", changes nothing. */
SolidHint solid_hint_of(const char *name);
#endif
