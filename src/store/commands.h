/* The commands that wait for a world. */
#ifndef WAYSTONE_STORE_COMMANDS_H
#define WAYSTONE_STORE_COMMANDS_H
#include "sim/input.h"
#include "store/ownership.h"

/* What one snapshot of the database holds for a world. */
typedef struct {
    int64_t catalog_version; /* If it is newer than the ownership's, only arrivals are given. */
    char *definitions;       /* JSON, if their version is not the one that the caller knows. */
    CommandList commands;    /* The next whole transactions', in the order in which they take effect. */
    bool has_more;           /* Others may be waiting. */
} CommandBatch;

typedef struct {
    int64_t definitions_version;
    bool only_arrivals; /* Just the second halves of changes of world. */
} CommandQuery;

/* Free the batch either way. */
MUST_CHECK bool commands_read(Database *database, const Ownership *ownership, CommandQuery query,
                              CommandBatch *batch, Error *error);
void command_batch_free(CommandBatch *batch);
#endif
