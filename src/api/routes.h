/* The routes, a file for each group. `names` holds what the path's wildcards matched. */
#ifndef WAYSTONE_API_ROUTES_H
#define WAYSTONE_API_ROUTES_H
#include "api/inside.h"

typedef void Route(Api *api, Request *request, char **names);
void routes_dispatch(Request *request, void *context); /* The context is the Api. */
Route route_login, route_logout, route_poll, route_post, route_socket, route_character, route_admin_call;
Route route_worlds, route_world, route_map, route_asset, route_health, route_ready, route_metrics;
Route route_stream_define, route_stream_remove, route_stream_set, route_stream_clear, route_stream_fast;
Route route_stream_urgent, route_stream_socket;
void guests_forget(Api *api);
#endif
