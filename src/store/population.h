/* Who and what is in a world, from the database. Each read adds to what it is given. */
#ifndef WAYSTONE_STORE_POPULATION_H
#define WAYSTONE_STORE_POPULATION_H
#include "sim/tick.h"
#include "store/ownership.h"

typedef struct {
    char *gate;
    bool locked;
} StoredLock;

typedef ARRAY(char *) IdList;

/* Tiles that were changed to one terrain. */
typedef struct {
    char *terrain;
    TileList tiles;
} StoredTiles;

typedef struct {
    char *id, *type, *metadata;
    Tile tile;
    bool triggers;
} StoredProp;

typedef struct {
    char *definitions; /* JSON. */
    ARRAY(StoredTiles) terrains;
    ARRAY(StoredProp) props;
    ARRAY(StoredLock) locks;
    StoredNpcs npcs;
    CharacterRows characters; /* Those who are present. */
} Population;

/* After a re-import it first makes the NPCs match the objects. */
MUST_CHECK bool population_read(Database *database, const Ownership *ownership, Population *population,
                                Error *error);
void population_free(Population *population);

/* Those of the wanted worlds that exist. The caller frees each name. */
MUST_CHECK bool world_names_read(Database *database, const IdList *wanted, IdList *names, Error *error);

/* Those of these NPCs that have a row. */
MUST_CHECK bool npcs_read(Database *database, const Ownership *ownership, const IdList *npc_ids,
                          Population *population, Error *error);

/* Those of them that are in play in this world. */
MUST_CHECK bool characters_read(Database *database, const Ownership *ownership,
                                const NumberList *character_nos, CharacterRows *rows, Error *error);
/* The world's next characters by number, present or not. */
MUST_CHECK bool characters_read_after(Database *database, const Ownership *ownership, int64_t character_no,
                                      int limit, CharacterRows *rows, Error *error);
#endif
