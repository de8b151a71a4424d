#include "cli/config_file.h"

#include "import/source.h"

#include <ini.h>

enum { LINE_MAX_BYTES = 8192, FILE_MAX_MIB = 1 };

typedef struct {
    const char *start, *rest; /* The line that inih was last given, and what follows it. */
    int line;
    bool failed;
    ConfigEntry *entry;
    void *context;
    Error *error;
} Reading;

/* Left to itself, inih would join an indented line to the one before, and act on half of a long one. */
static char *next_line(char *line, int size, void *stream) {
    Reading *reading = stream;
    if (reading->failed || !*reading->rest)
        return NULL;
    reading->line++;
    const char *start = reading->start = reading->rest + strspn(reading->rest, " \t");
    size_t length = strcspn(start, "\r\n");
    reading->rest = start + length + (start[length] == '\r');
    reading->rest += *reading->rest == '\n';
    if (length >= (size_t)size) {
        error_set(reading->error, "it is longer than %d bytes", size - 1);
        reading->failed = true;
        return NULL;
    }
    memcpy(line, start, length);
    line[length] = '\0';
    return line;
}

static bool is_only_comment(const char *text, const char *comment_marks) {
    text += strspn(text, " \t");
    return !*text || strchr(comment_marks, *text);
}

/* Takes off quotes, or a comment that starts with #. inih has cut the value at a " ;", even between quotes,
 * so a quoted one is read from its line. NULL if there is more after the closing quote. */
static char *bare_value(const char *value, const char *line) {
    if (*value == '"' || *value == '\'') {
        const char *opening = strchr(line + strcspn(line, "=:"), *value);
        const char *closing = memchr(opening + 1, *value, strcspn(opening + 1, "\r\n"));
        if (closing && !is_only_comment(closing + 1, "#;\r\n"))
            return NULL;
        if (closing)
            return memory_copy(opening + 1, (size_t)(closing - opening - 1));
    }
    size_t length = 0;
    while (!is_only_comment(value + length, "#")) {
        length += strspn(value + length, " \t");
        length += strcspn(value + length, " \t");
    }
    return memory_copy(value, length);
}

static int take_entry(void *user, const char *section, const char *key, const char *value) {
    (void)section;
    Reading *reading = user;
    char *bare = bare_value(value, reading->start);
    if (!bare)
        error_set(reading->error, "%s has more after its closing quote", key);
    reading->failed = !bare || !reading->entry(reading->context, key, bare, reading->error);
    free(bare);
    return !reading->failed;
}

static bool parse(Buffer *content, ConfigEntry *entry, void *context, Error *error) {
    Reading reading = {.rest = buffer_text(content), .entry = entry, .context = context, .error = error};
    if (strlen(reading.rest) != content->size)
        return FAIL(error, "it holds a zero byte, so it is UTF-16 or not text; save it as UTF-8");
#if HAVE_DECL_INI_MAX_LINE /* Elsewhere the limit was fixed when inih was built. */
    ini_max_line = LINE_MAX_BYTES + 1;
#endif
    int bad_line = ini_parse_stream(next_line, &reading, take_entry, &reading);
    if (bad_line && !(reading.failed && bad_line == reading.line))
        return FAIL(error, "line %d: expected \"key = value\"", bad_line);
    if (reading.failed)
        error_prefix(error, "line %d", reading.line);
    return !reading.failed;
}

bool config_file_read(const char *path, ConfigEntry *entry, void *context, Error *error) {
    Buffer content = {0};
    bool read = source_read(&(ImportOptions){0}, path, FILE_MAX_MIB, &content, error) &&
                parse(&content, entry, context, error);
    if (!read)
        error_prefix(error, "could not read settings \"%s\"", path);
    buffer_free(&content);
    return read;
}
