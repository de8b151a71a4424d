#include "owner/connections.h"

#include "base/clock.h"
#include "store/ownership.h"

#include <pthread.h>

struct Connections {
    const Settings *settings;
    pthread_mutex_t lock;
    pthread_cond_t freed;
    ARRAY(Database *) idle;
    int taken;
    /* While the database is away, thousands of worlds must not each wait to find that out. */
    double retry_at;
    Error failure;
};

Connections *connections_new(const Settings *settings) {
    Connections *connections = NEW(Connections);
    connections->settings = settings;
    pthread_mutex_init(&connections->lock, NULL);
    pthread_cond_init(&connections->freed, NULL);
    return connections;
}

void connections_free(Connections *connections) {
    ARRAY_EACH (database, &connections->idle)
        database_close(*database);
    ARRAY_FREE(&connections->idle);
    pthread_mutex_destroy(&connections->lock);
    pthread_cond_destroy(&connections->freed);
    free(connections);
}

/* Call it with the lock, which it gives up. */
static Database *take(Connections *connections, Error *error) {
    const Settings *settings = connections->settings;
    connections->taken++;
    Database *database = connections->idle.count ? connections->idle.items[--connections->idle.count] : NULL;
    bool is_away = !database && clock_seconds() < connections->retry_at;
    if (is_away)
        *error = connections->failure;
    pthread_mutex_unlock(&connections->lock);

    if (database && database_is_usable(database))
        return database;
    database_close(database);
    database =
        is_away ? NULL : database_open(settings->database_url, settings->database_timeout_seconds, error);
    if (database && ownership_prepare_connection(database, error))
        return database;
    database_close(database);
    pthread_mutex_lock(&connections->lock);
    if (!is_away) {
        connections->retry_at = clock_seconds() + 0.1;
        connections->failure = *error;
    }
    pthread_mutex_unlock(&connections->lock);
    connections_give_back(connections, NULL);
    return NULL;
}

Database *connections_take(Connections *connections, Error *error) {
    pthread_mutex_lock(&connections->lock);
    while (connections->taken >= connections->settings->database_connections)
        pthread_cond_wait(&connections->freed, &connections->lock);
    return take(connections, error);
}

Database *connections_take_spare(Connections *connections, Error *error) {
    pthread_mutex_lock(&connections->lock);
    if (connections->taken < connections->settings->database_connections)
        return take(connections, error);
    pthread_mutex_unlock(&connections->lock);
    return NULL;
}

void connections_give_back(Connections *connections, Database *database) {
    pthread_mutex_lock(&connections->lock);
    /* What silenced one has most likely silenced the others, and each would cost a time-out to find out. */
    bool broken = database && database_is_broken(database);
    while (broken && connections->idle.count)
        database_close(connections->idle.items[--connections->idle.count]);
    if (broken)
        database_close(database);
    else if (database)
        *ARRAY_ADD(&connections->idle) = database;
    connections->taken--;
    pthread_cond_signal(&connections->freed);
    pthread_mutex_unlock(&connections->lock);
}
