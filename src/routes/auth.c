#include "routes/auth.h"

#include "session/answers.h"

#include <sodium.h>

const char *request_bearer(const Request *request) {
    const char *header = request_header(request, "Authorization");
    if (!header)
        return NULL;
    /* Another scheme is a wrong secret, not a missing one: it must never make a guest. */
    if (strncasecmp(header, "Bearer ", strlen("Bearer ")) != 0)
        return "";
    header += strlen("Bearer ");
    return header + strspn(header, " ");
}

bool is_admin_key(const Router *router, const char *secret) {
    if (!secret || !*secret || !router->runtime->settings->admin_key)
        return false;
    TokenHash hash = token_hash_of(secret);
    return sodium_memcmp(hash.bytes, router->admin_key_hash.bytes, sizeof hash.bytes) == 0;
}

bool require_admin(Router *router, Request *request) {
    if (is_admin_key(router, request_bearer(request)))
        return true;
    refuse(request, 401, "unauthorized", "%s",
           router->runtime->settings->admin_key
               ? "the admin key is missing or wrong; send \"Authorization: Bearer KEY\""
               : "admin routes are off; start the server with an admin key");
    return false;
}
