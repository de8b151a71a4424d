#include "import/source.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool read_open_file(int file, size_t max_mib, Buffer *content, Error *error) {
    struct stat status;
    if (fstat(file, &status) < 0)
        return FAIL(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(error, "it is %s", S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    size_t size = (size_t)status.st_size;
    if (size > max_mib << 20)
        return FAIL(error, "it is larger than the limit of %zu MiB", max_mib);
    buffer_grow(content, size);
    while (content->size < size) {
        ssize_t got = read(file, content->data + content->size, size - content->size);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return FAIL(error, "%s", strerror(errno));
        content->size += got < 0 ? 0 : (size_t)got;
    }
    return true;
}

bool source_read(const ImportOptions *options, const char *path, size_t max_mib, Buffer *content,
                 Error *error) {
    buffer_free(content);
    if (options->files) {
        const EmbeddedFile *file = embedded_find(options->files, base_name(path));
        if (!file)
            return FAIL(error, "%s", strerror(ENOENT));
        buffer_add(content, file->data, file->size);
        return true;
    }
    /* Without O_NONBLOCK, a map that names a pipe would hang the import here. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return FAIL(error, "%s", strerror(errno));
    bool ok = read_open_file(file, max_mib, content, error);
    close(file);
    return ok;
}

bool source_read_text(const ImportOptions *options, const char *path, Buffer *content, Error *error) {
    if (!source_read(options, path, SOURCE_MAX_MIB, content, error))
        return false;
    char *text = buffer_text(content);
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0) {
        content->size -= 3;
        memmove(text, text + 3, content->size + 1);
    }
    if (!text[strspn(text, " \t\r\n")] && strlen(text) == content->size)
        return FAIL(error, "it is empty");
    if (strlen(text) != content->size)
        return FAIL(error, "it holds a zero byte, so it is UTF-16 or not text; save it as UTF-8");
    return true;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void source_list_beside(const ImportOptions *options, const char *path, PathList *names) {
    for (const EmbeddedFile *file = options->files; file && file->name; file++)
        *ARRAY_ADD(names) = text_copy(file->name);
    char *folder_path = path_resolve(path, ".");
    DIR *folder = options->files ? NULL : opendir(folder_path);
    free(folder_path);
    if (folder) {
        for (const struct dirent *entry; (entry = readdir(folder));)
            if (entry->d_type != DT_DIR)
                *ARRAY_ADD(names) = text_copy(entry->d_name);
        closedir(folder);
    }
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
}

char *path_resolve(const char *referrer, const char *reference) {
    int folder_length = reference[0] == '/' ? 0 : (int)(base_name(referrer) - referrer);
    char *path = text_format("%.*s%s", folder_length, referrer, reference);
    for (char *at = path + folder_length; (at = strchr(at, '\\'));)
        *at = '/';
    return path;
}

char *path_stem(const char *path) {
    const char *name = base_name(path), *dot = strrchr(name, '.');
    return memory_copy(name, dot && dot != name ? (size_t)(dot - name) : strlen(name));
}

bool path_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(base_name(path), '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}
