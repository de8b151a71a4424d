#include "store/directory.h"

#include "base/clock.h"

Directory *directory_retain(Directory *directory) {
    atomic_fetch_add(&directory->references, 1);
    return directory;
}

void directory_release(Directory *directory) {
    if (!directory || atomic_fetch_sub(&directory->references, 1) != 1)
        return;
    ARRAY_EACH (entry, &directory->worlds) {
        free(entry->world);
        free(entry->owner_url);
    }
    ARRAY_EACH (server, &directory->servers)
        free(server->url);
    ARRAY_FREE(&directory->servers);
    ARRAY_FREE(&directory->worlds);
    table_free(&directory->by_name);
    free(directory);
}

const WorldEntry *directory_find(const Directory *directory, const char *world) {
    return table_get(&directory->by_name, TEXT_KEY(world));
}

const char *directory_server_url(const Directory *directory, int64_t server_id) {
    ARRAY_EACH (server, &directory->servers)
        if (server->server_id == server_id)
            return server->url;
    return NULL;
}

bool directory_lease_has_ended(const Directory *directory) {
    return clock_seconds() >= directory->lease_ends_at;
}
