/* The routes, a file for each resource. `names` holds what the path's wildcards matched. */
#ifndef WAYSTONE_ROUTES_ROUTES_H
#define WAYSTONE_ROUTES_ROUTES_H
#include "routes/router.h"

/* In place of the query's cursor, so that a poll's URL stays the same and its preflight is cached. */
#define CURSOR_HEADER "Waystone-Cursor"

typedef void Route(Router *router, Request *request, char **names);
Route route_login, route_logout, route_poll, route_post, route_socket, route_character, route_admin_call;
Route route_worlds, route_world, route_map, route_asset, route_health, route_ready, route_metrics, route_page;
Route route_stream_define, route_stream_remove, route_stream_set, route_stream_clear, route_stream_fast;
Route route_stream_urgent, route_stream_socket;

bool page_has_file(const char *name);
#endif
