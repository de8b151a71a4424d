#include "world/workspace.h"

#include <stdatomic.h>

enum { MAX_SPARES = 8 };

static _Atomic(Workspace *) spares[MAX_SPARES];

Workspace *workspace_borrow(void) {
    for (size_t i = 0; i < MAX_SPARES; i++) {
        Workspace *spare = atomic_exchange(&spares[i], NULL);
        if (spare)
            return spare;
    }
    Workspace *workspace = NEW(Workspace);
    *workspace = (Workspace){corner_search_new(), sweep_new()};
    return workspace;
}

void workspace_return(Workspace *workspace) {
    for (size_t i = 0; workspace && i < MAX_SPARES; i++)
        workspace = atomic_exchange(&spares[i], workspace);
    if (!workspace)
        return;
    corner_search_free(workspace->corners);
    sweep_free(workspace->sweep);
    free(workspace);
}
