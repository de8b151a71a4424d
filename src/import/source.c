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

static bool check_file(int descriptor, size_t max_mib, size_t *size, Error *error) {
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) < 0)
        return FAIL(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(error, "it is %s", S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    *size = (size_t)status.st_size;
    return *size <= max_mib << 20 || FAIL(error, "it is larger than the limit of %zu MiB", max_mib);
}

bool source_open(const ImportOptions *options, const char *path, size_t max_mib, Source *source,
                 Error *error) {
    *source = (Source){.descriptor = -1};
    if (options->files) {
        const EmbeddedFile *file = embedded_find(options->files, base_name(path));
        if (!file)
            return FAIL(error, "%s", strerror(ENOENT));
        source->memory = file->data;
        source->size = file->size;
        return true;
    }
    if (options->files_read)
        file_stamps_add(options->files_read, path);
    /* Without O_NONBLOCK, a map that names a pipe would hang the import here. */
    source->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (check_file(source->descriptor, max_mib, &source->size, error))
        return true;
    source_close(source);
    return false;
}

void source_close(Source *source) {
    if (source->descriptor >= 0)
        close(source->descriptor);
    source->descriptor = -1;
}

bool source_take(Source *source, size_t max_bytes, Buffer *content, Error *error) {
    size_t wanted = source->size - source->position < max_bytes ? source->size - source->position : max_bytes;
    char *into = buffer_extend(content, wanted);
    if (source->memory)
        memcpy(into, source->memory + source->position, wanted);
    for (size_t done = 0; !source->memory && done < wanted;) {
        ssize_t got = read(source->descriptor, into + done, wanted - done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return FAIL(error, "%s", got ? strerror(errno) : "it shrank while it was being read");
        done += got < 0 ? 0 : (size_t)got;
    }
    source->position += wanted;
    return true;
}

bool source_read(const ImportOptions *options, const char *path, size_t max_mib, Buffer *content,
                 Error *error) {
    Source source;
    bool ok =
        source_open(options, path, max_mib, &source, error) && source_take(&source, SIZE_MAX, content, error);
    source_close(&source);
    return ok;
}

bool source_check_text(Buffer *content, Error *error) {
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

bool source_read_text(const ImportOptions *options, const char *path, Buffer *content, Error *error) {
    return source_read(options, path, SOURCE_MAX_MIB, content, error) && source_check_text(content, error);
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

void path_list_free(PathList *paths) {
    ARRAY_EACH (path, paths)
        free(*path);
    ARRAY_FREE(paths);
}

static char *find_beside(const ImportOptions *options, const char *path, const char *extension) {
    PathList names = {0};
    source_list_beside(options, path, &names);
    char *found = NULL;
    for (size_t i = 0; !found && i < names.count; i++)
        if (path_has_extension(names.items[i], extension) && names.items[i][0] != '.')
            found = path_resolve(path, names.items[i]);
    path_list_free(&names);
    return found;
}

/* Absolute, and ending in a slash. NULL if it cannot be found. */
static char *real_folder_of(const char *path) {
    char *folder = path_resolve(path, "."), *real = realpath(folder, NULL);
    char *ended = real ? text_format("%s%s", real, real[1] ? "/" : "") : NULL;
    free(real);
    free(folder);
    return ended;
}

char *source_find_above(const ImportOptions *options, const char *path, const char *extension) {
    char *found = find_beside(options, path, extension);
    char *folder = found || options->files ? NULL : real_folder_of(path);
    while (folder && !found && folder[1]) {
        folder[strlen(folder) - 1] = '\0';
        strrchr(folder, '/')[1] = '\0';
        found = find_beside(options, folder, extension);
    }
    free(folder);
    return found;
}

bool source_is_beside_or_below(const ImportOptions *options, const char *path, const char *other) {
    if (options->files)
        return true;
    char *folder = real_folder_of(other), *real = realpath(path, NULL);
    bool is_inside = folder && real && strncmp(real, folder, strlen(folder)) == 0;
    free(real);
    free(folder);
    return is_inside;
}

/* Like Tiled, this takes ".." by its spelling, so that one file has one path from every folder. */
char *path_resolve(const char *referrer, const char *reference) {
    Buffer path = {0};
    buffer_add(&path, reference[0] == '/' ? "/" : referrer,
               reference[0] == '/' ? 1 : (size_t)(base_name(referrer) - referrer));
    for (const char *part = reference;;) {
        size_t length = strcspn(part, "/\\");
        if (!part[length]) {
            buffer_add(&path, part, length);
            return buffer_take(&path);
        }
        const char *slash = path.size > 1 ? memrchr(path.data, '/', path.size - 1) : NULL;
        size_t last_folder = slash ? (size_t)(slash + 1 - path.data) : 0;
        if (length == 2 && strncmp(part, "..", 2) == 0 && path.size && !strchr("./", path.data[last_folder]))
            path.size = last_folder;
        else if (length > 1 || (length == 1 && *part != '.'))
            buffer_format(&path, "%.*s/", (int)length, part);
        part += length + 1;
    }
}

char *path_stem(const char *path) {
    const char *name = base_name(path), *dot = strrchr(name, '.');
    return memory_copy(name, dot && dot != name ? (size_t)(dot - name) : strlen(name));
}

bool path_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(base_name(path), '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}
