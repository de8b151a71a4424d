/* What an operator can set. Texts are borrowed and must outlive the server. */
#ifndef WAYSTONE_RUNTIME_SETTINGS_H
#define WAYSTONE_RUNTIME_SETTINGS_H
#include "base/array.h"
#include "runtime/jwt_key.h"

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *database_url; /* Empty for libpq's own variables. */
    int database_connections; /* The most that ticks use at once. */
    int tick_connections;     /* The most of those that one heavy tick uses. */
    double database_timeout_seconds;

    const char *handler_database_url; /* NULL: database_url. It may hold a password. */
    int handler_connections;          /* The most handlers that run at once. */
    int handler_timeout_ms;

    const char *listen_host;
    int listen_port;           /* 0 picks a free one. */
    const char *advertise_url; /* NULL: the address listened on. */
    const char *admin_key;     /* NULL: no admin routes. */
    int proxies; /* A client's address is this far from the end of X-Forwarded-For. 0: the peer's own. */
    int max_connections, idle_seconds;
    bool no_io_uring;

    JwtKeys jwt_keys;                      /* Empty: no JWT signs in. */
    const char *jwt_claim;                 /* Holds the character's id. */
    const char *jwt_issuer, *jwt_audience; /* NULL: any. */

    const char *nats_url; /* NULL: no bus. Several have commas between them, and each may hold a password. */
    const char *nats_ca, *nats_certificate, *nats_key, *nats_credentials; /* Files, or NULL. */
    bool edge;                                                            /* It takes no world. */

    ARRAY(const char *) worlds; /* Empty: all. */
    bool guests;
    bool demo;                   /* The program imports the demo's worlds, and feeds their stream. */
    bool demo_game;              /* It also installs the demo's game. Implies demo. */
    int guest_logins_per_minute; /* From one address. */
    int messages_per_second, message_burst;
    int action_bytes_per_second; /* That one token may have stored. 0: no limit. */
    int unread_megabytes;        /* For all the answers that clients have not read. */
    double grace_seconds, token_seconds, step_retention_seconds, event_retention_seconds;
    bool movement_debug;
} Settings;

#define SETTINGS_DEFAULTS                                                                                    \
    ((Settings){.database_url = "",                                                                          \
                .database_connections = 8,                                                                   \
                .tick_connections = 2,                                                                       \
                .database_timeout_seconds = 10,                                                              \
                .handler_connections = 4,                                                                    \
                .handler_timeout_ms = 1000,                                                                  \
                .jwt_claim = "sub",                                                                          \
                .listen_host = "127.0.0.1",                                                                  \
                .listen_port = 8080,                                                                         \
                .max_connections = 100000,                                                                   \
                .idle_seconds = 75,                                                                          \
                .guest_logins_per_minute = 60,                                                               \
                .messages_per_second = 40,                                                                   \
                .message_burst = 80,                                                                         \
                .action_bytes_per_second = 4096,                                                             \
                .unread_megabytes = 256,                                                                     \
                .grace_seconds = 10,                                                                         \
                .token_seconds = 86400,                                                                      \
                .step_retention_seconds = 3600,                                                              \
                .event_retention_seconds = 86400})
#endif
