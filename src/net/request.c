/* Reads a request: its path, query, headers and sender. */
#include "net/http.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <jansson.h>
#include <microhttpd.h>

static bool is_plain(const char *text) {
    while (*text && *text != '%' && isascii(*text))
        text++;
    return !*text;
}

/* In place. */
static char *decode(Request *request, char *text) {
    if (is_plain(text))
        return text;
    size_t size = MHD_http_unescape(text);
    json_t *checked = json_stringn(text, size);
    if (!checked || strlen(text) != size)
        request->fault = REQUEST_BAD_TEXT;
    json_decref(checked);
    return text;
}

static enum MHD_Result decode_argument(void *context, enum MHD_ValueKind kind, const char *name,
                                       const char *value) {
    (void)kind;
    Request *request = context;
    /* An unreadable cursor is no error. */
    if (value && !is_plain(value) && strcmp(name, "cursor") != 0)
        *ARRAY_ADD(&request->arguments) = (DecodedArgument){value, decode(request, text_copy(value))};
    return MHD_YES;
}

void request_decode(Request *request, const char *path) {
    request->path = text_copy(path);
    for (char *rest = *path ? request->path + (*path == '/') : NULL; rest;)
        *ARRAY_ADD(&request->segments) = decode(request, strsep(&rest, "/"));
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, decode_argument, request);
}

void request_free_decoded(Request *request) {
    ARRAY_EACH (argument, &request->arguments)
        free(argument->decoded);
    ARRAY_FREE(&request->arguments);
    ARRAY_FREE(&request->segments);
    free(request->path);
}

const char *request_header(const Request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *request_query(const Request *request, const char *name) {
    const char *value;
    if (!MHD_lookup_connection_value_n(request->connection, MHD_GET_ARGUMENT_KIND, name, strlen(name), &value,
                                       NULL))
        return NULL;
    ARRAY_EACH (argument, &request->arguments)
        if (argument->raw == value)
            return argument->decoded;
    return value ? value : "";
}

/* Several such headers are one list. */
static enum MHD_Result join_forwarded(void *context, enum MHD_ValueKind kind, const char *name,
                                      const char *value) {
    (void)kind;
    if (value && strcasecmp(name, "X-Forwarded-For") == 0) {
        buffer_add_byte(context, ',');
        buffer_add_text(context, value);
    }
    return MHD_YES;
}

/* A shorter list came past the outer proxies, so its first entry is the one to trust. Cuts the list. */
static const char *entry_from_end(char *list, int place) {
    char *comma = strrchr(list, ',');
    for (; place > 1 && comma != list; place--) {
        *comma = '\0';
        comma = strrchr(list, ',');
    }
    return comma + 1;
}

/* Some proxies add the port: 192.0.2.1:5000, [2001:db8::1]:5000. What is unreadable changes nothing. */
static void read_forwarded(const char *text, struct in6_addr *address) {
    text += strspn(text, " \t[");
    char *v4 = memory_copy(text, strcspn(text, ": \t")), *v6 = memory_copy(text, strcspn(text, "] \t"));
    if (inet_pton(AF_INET, v4, &address->s6_addr[12]) != 1)
        inet_pton(AF_INET6, v6, address);
    free(v4);
    free(v6);
}

void request_address(const Request *request, int proxy_count, unsigned char *address) {
    const struct sockaddr *peer =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    Buffer forwarded = {0};
    struct in6_addr full = {.s6_addr = {[10] = 0xFF, [11] = 0xFF}};
    if (proxy_count)
        MHD_get_connection_values(request->connection, MHD_HEADER_KIND, join_forwarded, &forwarded);
    if (forwarded.size) {
        read_forwarded(entry_from_end(buffer_text(&forwarded), proxy_count), &full);
        buffer_free(&forwarded);
    } else if (peer->sa_family == AF_INET6) {
        memcpy(&full, &((const struct sockaddr_in6 *)peer)->sin6_addr, sizeof full);
    } else {
        memcpy(&full.s6_addr[12], &((const struct sockaddr_in *)peer)->sin_addr, sizeof(struct in_addr));
    }
    if (!IN6_IS_ADDR_V4MAPPED(&full))
        memset(&full.s6_addr[8], 0, 8);
    memcpy(address, &full, sizeof full);
}
