/* The large memory of a search. Finders borrow it from a few spares that the process keeps, since making it
 * afresh costs more than most searches, and thousands of finders are idle. Any thread may call. */
#ifndef WAYSTONE_WORLD_WORKSPACE_H
#define WAYSTONE_WORLD_WORKSPACE_H
#include "world/corner_search.h"
#include "world/sweep.h"

typedef struct {
    CornerSearch *corners;
    Sweep *sweep;
} Workspace;

Workspace *workspace_borrow(void);
void workspace_return(Workspace *workspace); /* Accepts NULL. */
#endif
