/* Base64 as JWTs and JWKs write it: with - and _, and no padding. */
#ifndef WAYSTONE_BASE_BASE64URL_H
#define WAYSTONE_BASE_BASE64URL_H
#include "base/buffer.h"
#include "base/error.h"

MUST_CHECK bool base64url_decode(const char *text, size_t length, Buffer *bytes); /* Appends. */
#endif
