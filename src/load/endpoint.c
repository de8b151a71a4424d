#include "load/connection.h"

#include <strings.h>

bool endpoint_parse(Endpoint *endpoint, const char *url, Error *error) {
    static const char scheme[] = "http://";
    if (strncasecmp(url, scheme, strlen(scheme)) != 0)
        return FAIL(error,
                    "the URL must start with http://; give the server's own address, not a TLS proxy's");
    url += strlen(scheme);
    size_t authority_size = strcspn(url, "/"), size = strlen(url);
    if (!authority_size || url[strcspn(url, "@?# \t\r\n")])
        return FAIL(error, "the URL must be http://HOST:PORT, with no user, query or space");
    while (url[size - 1] == '/')
        size--;
    endpoint->authority = memory_copy(url, authority_size);
    endpoint->path_prefix = memory_copy(url + authority_size, size - authority_size);
    return true;
}

bool endpoint_resolve(Endpoint *endpoint, Error *error) {
    char *host = text_copy(endpoint->authority), *colon = strrchr(host, ':');
    const char *port = "80";
    if (colon && !strchr(colon, ']')) {
        *colon = '\0';
        port = colon + 1;
    }
    host[strcspn(host, "]")] = '\0';
    struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    int failure = getaddrinfo(host + (*host == '['), port, &hints, &endpoint->addresses);
    free(host);
    endpoint->address = endpoint->addresses;
    return !failure || FAIL(error, "could not find \"%s\": %s", endpoint->authority, gai_strerror(failure));
}

void endpoint_free(Endpoint *endpoint) {
    if (endpoint->addresses)
        freeaddrinfo(endpoint->addresses);
    free(endpoint->authority);
    free(endpoint->path_prefix);
}
