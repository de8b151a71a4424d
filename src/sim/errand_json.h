/* A character's errand as its row keeps it, so that a walk outlasts a restart. */
#ifndef WAYSTONE_SIM_ERRAND_JSON_H
#define WAYSTONE_SIM_ERRAND_JSON_H
#include "sim/state.h"

char *errand_to_json(const Errand *errand); /* NULL if the row's destination says it all. */
Errand errand_from_row(const CharacterRow *row);
#endif
