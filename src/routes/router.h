/* Listens for HTTP, and hands each request to its route. For the loop's thread. */
#ifndef WAYSTONE_ROUTES_ROUTER_H
#define WAYSTONE_ROUTES_ROUTER_H
#include "routes/guest_limit.h"
#include "session/clients.h"

typedef struct {
    Runtime *runtime;
    Clients *clients;
    Http *http;
    TokenHash admin_key_hash;
    GuestLimit guests;
    bool closed; /* Every request is refused. */
    Buffer text; /* Scratch. */
} Router;

Router *router_new(Clients *clients, Error *error); /* Sets the runtime's listen_url. */
void router_free(Router *router);

/* The scratch text, emptied. */
static inline Buffer *router_text(Router *router) {
    router->text.size = 0;
    return &router->text;
}
#endif
