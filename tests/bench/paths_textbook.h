/* The baseline: A* on single tiles, with a binary heap and the Manhattan distance.
 * It has every usual courtesy: ties go to the longer walk, and nothing is cleared or allocated per search. */
#ifndef WAYSTONE_TESTS_PATHS_TEXTBOOK_H
#define WAYSTONE_TESTS_PATHS_TEXTBOOK_H
#include "world/path_finder.h"

typedef struct Textbook Textbook;

Textbook *textbook_new(const Catalog *catalog);
void textbook_free(Textbook *textbook);
void textbook_set_cost(Textbook *textbook, Tile tile, unsigned cost); /* 0 is solid. */
MUST_CHECK bool textbook_search(Textbook *textbook, Tile start, Tile goal, Path *path);
#endif
