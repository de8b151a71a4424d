#include "cli/map_watch.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

/* Looking works where notifications do not, as in a folder that a container shares with its host. */
enum { LOOK_EVERY_MS = 100 };

struct MapWatch {
    MapImport *map;
    const Config *config;
    pthread_t thread;
    atomic_bool is_stopping;
};

static void import_again(const MapWatch *watch) {
    FileStamps *files = watch->map->reading.files_read, earlier = *files;
    *files = (FileStamps){0};
    Error error;
    if (map_import_run(watch->map, watch->config, &error))
        printf("world \"%s\" is imported again\n", watch->map->world);
    else
        fprintf(stderr, "waystone: %s\nThe last good world is still served.\n", error.message);
    fflush(stdout);
    if (files->count)
        file_stamps_free(&earlier);
    else /* It failed before it opened any. */
        *files = earlier;
}

static void *run(void *context) {
    MapWatch *watch = context;
    bool was_saved = false;
    while (!watch->is_stopping) {
        nanosleep(&(struct timespec){.tv_nsec = LOOK_EVERY_MS * 1000000L}, NULL);
        /* An editor may write a file in parts, or several files: wait until all are at rest. */
        bool is_changing = file_stamps_refresh(watch->map->reading.files_read);
        if (was_saved && !is_changing)
            import_again(watch);
        was_saved = is_changing;
    }
    return NULL;
}

MapWatch *map_watch_start(MapImport *map, const Config *config) {
    MapWatch *watch = NEW(MapWatch);
    watch->map = map;
    watch->config = config;
    int failure = pthread_create(&watch->thread, NULL, run, watch);
    if (!failure)
        return watch;
    fprintf(stderr, "waystone: could not watch \"%s\" for changes: %s\n", map->path, strerror(failure));
    free(watch);
    return NULL;
}

void map_watch_stop(MapWatch *watch) {
    if (!watch)
        return;
    watch->is_stopping = true;
    pthread_join(watch->thread, NULL);
    free(watch);
}
