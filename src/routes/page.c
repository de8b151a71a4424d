/* The page and the JavaScript client, from the files that are compiled in. */
#include "base/embedded.h"
#include "routes/routes.h"

extern const EmbeddedFile page_files[];

static const char PAGE_POLICY[] = "default-src 'self'; img-src 'self' blob: data:; "
                                  "connect-src * ws: wss:; frame-ancestors 'none'; base-uri 'none'";

static const EmbeddedFile *find_file(const char *name) {
    return embedded_find(page_files, *name ? name : "index.html");
}

bool page_has_file(const char *name) {
    return find_file(name) != NULL;
}

void route_page(Router *router, Request *request, char **names) {
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".svg", "image/svg+xml"},
                                           {".png", "image/png"}};
    (void)router;
    const EmbeddedFile *file = find_file(names[0]);
    const char *type = "application/octet-stream", *extension = strrchr(file->name, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++)
        if (strcmp(extension, types[i][0]) == 0)
            type = types[i][1];
    request_answer(request, 200, file->data, file->size,
                   (const char *const[]){"Content-Type", type, "Cache-Control", "no-cache",
                                         "X-Content-Type-Options", "nosniff", "Content-Security-Policy",
                                         PAGE_POLICY, NULL});
}
