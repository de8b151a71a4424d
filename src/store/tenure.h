/* One server's ownership of one world, and the reads that fill its simulation. For the world's own thread. */
#ifndef WAYSTONE_STORE_TENURE_H
#define WAYSTONE_STORE_TENURE_H
#include "sim/sim.h"
#include "store/database.h"

typedef struct {
    const char *world;
    int64_t server_id, epoch;
    int64_t tick, highest_revision; /* As last committed. */
    int64_t placed_version;
    int64_t placed_through; /* The last character_no that was checked against a new catalog. */

    Rules rules;
    Navigator *navigator;
    int32_t *map_nos; /* By map index. */
} Tenure;

typedef ARRAY(int64_t) NumberList;

/* Once for each new connection that ticks will use. */
MUST_CHECK bool tenure_prepare_connection(Database *database, Error *error);

typedef struct {
    bool owned;          /* If so, the stored tick is final. */
    int64_t stored_tick; /* 0 if the world is gone. */
    bool tick_is_ours;   /* This server committed it. */
    bool tick_is_whole;  /* Every row of it is stored. */
} Claim;

/* Takes the world under a new epoch, unless another server has it. A tenure with an epoch only renews: it
 * never takes back what another server has held since. */
MUST_CHECK bool tenure_claim(Tenure *tenure, Database *database, Claim *claim, Error *error);
MUST_CHECK bool tenure_release(const Tenure *tenure, Database *database, Error *error);
void tenure_free(Tenure *tenure);

MUST_CHECK bool tenure_load_catalog(Tenure *tenure, Database *database, Error *error);
/* Locks, NPCs and those who are present, into a new simulation. */
MUST_CHECK bool tenure_load_population(const Tenure *tenure, Database *database, Sim *sim, Error *error);
MUST_CHECK bool tenure_load_world_names(Database *database, Sim *sim, Error *error);
/* Those of them that are in this world. */
MUST_CHECK bool tenure_load_characters(const Tenure *tenure, Database *database,
                                       const NumberList *character_nos, Sim *sim, Error *error);
/* After a re-import: loads those of the next absent characters who no longer fit. The last call sets
 * placed_version. */
MUST_CHECK bool tenure_load_misplaced(Tenure *tenure, Database *database, Sim *sim, Error *error);
/* Applies whole transactions of commands, or on failure none. *more: others may be waiting. */
MUST_CHECK bool tenure_apply_commands(const Tenure *tenure, Database *database, Sim *sim, bool *more,
                                      Error *error);
/* Only the second halves of changes of world. */
MUST_CHECK bool tenure_apply_arrivals(const Tenure *tenure, Database *database, Sim *sim, Error *error);

/* Writes NPCs as of a committed tick, unless they were saved as of a later one. Any thread. */
MUST_CHECK bool npcs_save(Database *database, const char *world, int64_t tick, const NpcRows *rows,
                          Error *error);
#endif
