#ifndef WAYSTONE_TESTS_FUZZ_IMPORT_CHECKS_H
#define WAYSTONE_TESTS_FUZZ_IMPORT_CHECKS_H
#include "import/import.h"

/* Aborts unless the import ends in one clean line of error, or in a catalog that keeps its promises. */
void import_and_check(const char *path, const ImportOptions *options);
#endif
