/* The admin socket, for a game that sets states every frame. */
#ifndef WAYSTONE_STREAM_SERVICE_STREAM_SOCKET_H
#define WAYSTONE_STREAM_SERVICE_STREAM_SOCKET_H
#include "stream_service/stream_runner.h"

/* Answers the request. The socket is closed at once with a refusal that has a status; else it needs a world.
 */
void stream_socket_accept(Request *request, ServedWorld *world, Refusal refusal);
void stream_sockets_close(ServedWorld *world);
#endif
