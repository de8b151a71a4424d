#ifndef WAYSTONE_NET_LISTENER_H
#define WAYSTONE_NET_LISTENER_H
#include "base/error.h"

/* A listening socket, or -1. A *port of 0 is replaced by the one that was picked. */
int listener_open(const char *host, int *port, Error *error);

/* Raises the limit on open files as far as it goes, and returns how many of the wanted connections then fit,
 * with enough left over that the database can always be reached. */
size_t listener_capacity(size_t wanted);
#endif
