/* Whom another service's JWT stands for. Any thread may call. */
#ifndef WAYSTONE_ROUTES_JWT_SUBJECT_H
#define WAYSTONE_ROUTES_JWT_SUBJECT_H
#include "runtime/settings.h"

bool looks_like_jwt(const char *bearer);

/* The character's id, for the caller to free. NULL if the JWT is bad; the error is then for its sender. */
char *jwt_subject(const Settings *settings, const char *token, Error *error);
#endif
