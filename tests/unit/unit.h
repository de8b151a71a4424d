/* What the unit test programs share. */
#ifndef WAYSTONE_TESTS_UNIT_H
#define WAYSTONE_TESTS_UNIT_H
#include "base/random.h"
#include "world/catalog.h"

#include <check.h>

void add_tests(TCase *tests); /* Each program defines it. */

/* Seeded from WAYSTONE_SEED or else with a fixed number. Prints the seed. */
Random unit_random(void);

/* From rows that each end in a newline, where # is solid; cut into maps "COLUMN,ROW". Not yet finished,
 * so that a test can add objects. */
Catalog *unit_catalog(const char *rows, int32_t chunk_size);
#endif
