#include "import/world_file.h"

#include "import/names.h"

#include <ctype.h>
#include <regex.h>

enum { MAX_FILES = 10000, MAX_PATTERNS = 100, MAX_PATTERN_BYTES = 200, MAX_GROUPS = 16, MAX_GROUP_DEPTH = 3 };

/* Tiled's patterns are Perl's; the C library reads POSIX's. */
typedef struct {
    Buffer posix;
    size_t captures[2]; /* The POSIX groups that hold x and y. */
    size_t capture_count, group_count, depth;
} Pattern;

bool world_file_is(const json_t *root) {
    const char *type = node_text(root, "type");
    return name_is(type, "world") ||
           (!*type && (json_object_get(root, "maps") || json_object_get(root, "patterns")));
}

static bool add_entry(WorldEntries *entries, const char *world_path, const char *name, ShapePoint pixels,
                      Error *error) {
    if (entries->count == MAX_FILES)
        return FAIL(error, "it has over %d maps", MAX_FILES);
    *ARRAY_ADD(entries) = (WorldEntry){path_resolve(world_path, name), pixels};
    return true;
}

static bool read_listed(const char *path, const json_t *map, WorldEntries *entries, Error *error) {
    ShapePoint pixels = {0};
    const char *name = node_text(map, "fileName");
    return (*name || FAIL(error, "it has no fileName")) && node_pixels(map, "x", &pixels.x, error) &&
           node_pixels(map, "y", &pixels.y, error) && add_entry(entries, path, name, pixels, error);
}

static const char *class_of(char letter) {
    return letter == 'd' ? "0-9" : letter == 'w' ? "[:alnum:]_" : letter == 's' ? "[:space:]" : NULL;
}

/* Each translate function takes the start of its construct, and returns what follows it, or NULL. */
static const char *translate_escape(Pattern *pattern, const char *at) {
    if (class_of(at[1]))
        buffer_format(&pattern->posix, "[%s]", class_of(at[1]));
    else if (!at[1] || isalnum((unsigned char)at[1]))
        return NULL;
    else
        buffer_format(&pattern->posix, strchr(".[]()*+?{}|^$\\", at[1]) ? "\\%c" : "%c", at[1]);
    return at + 2;
}

static const char *translate_set(Pattern *pattern, const char *at) {
    bool has_hyphen = false;
    buffer_add_byte(&pattern->posix, '[');
    for (at++; *at != ']'; at++) {
        bool is_escaped = *at == '\\';
        at += is_escaped;
        if (!*at || *at == ']' || *at == '[')
            return NULL;
        if (is_escaped && class_of(*at))
            buffer_add_text(&pattern->posix, class_of(*at));
        else if (is_escaped && *at == '-')
            has_hyphen = true;
        else
            buffer_add_byte(&pattern->posix, (unsigned char)*at);
    }
    buffer_add_text(&pattern->posix, has_hyphen ? "-]" : "]");
    return at + 1;
}

static const char *translate_group(Pattern *pattern, const char *at) {
    bool captures = strncmp(at, "(?:", 3) != 0;
    if ((captures && at[1] == '?') || ++pattern->group_count == MAX_GROUPS ||
        ++pattern->depth > MAX_GROUP_DEPTH)
        return NULL;
    if (captures && pattern->capture_count++ < COUNT_OF(pattern->captures))
        pattern->captures[pattern->capture_count - 1] = pattern->group_count;
    buffer_add_byte(&pattern->posix, '(');
    return at + (captures ? 1 : 3);
}

/* regcomp copies what is repeated, so stacked or long repeats, and repeats of groups, can exhaust it. */
static const char *translate_repeat(Pattern *pattern, const char *at, bool after_group) {
    size_t length = *at == '{' ? strspn(at + 1, "0123456789,") + 2 : 1;
    if (*at == '{' && (at[length - 1] != '}' || length > 5 || (length == 5 && at[2] != ',')))
        return NULL;
    if (after_group && *at != '?')
        return NULL;
    buffer_add(&pattern->posix, at, length);
    at += length + (at[length] == '?'); /* A lazy repeat finds the same numbers. */
    return *at && strchr("*+?{", *at) ? NULL : at;
}

static bool translate(Pattern *pattern, const char *text, Error *error) {
    if (strlen(text) > MAX_PATTERN_BYTES)
        return FAIL(error, "its regexp is over %d bytes long", MAX_PATTERN_BYTES);
    for (const char *at = text, *previous = text, *next; *at; previous = at, at = next) {
        next = at + 1;
        if (*at == '\\')
            next = translate_escape(pattern, at);
        else if (*at == '[')
            next = translate_set(pattern, at);
        else if (*at == '(')
            next = translate_group(pattern, at);
        else if (strchr("*+?{", *at))
            next = translate_repeat(pattern, at, *previous == ')');
        else
            buffer_add_byte(&pattern->posix, (unsigned char)*at);
        pattern->depth -= *at == ')' && pattern->depth;
        if (!next)
            return FAIL(error, "its regexp cannot be read from \"%s\" on; list the maps instead", at);
    }
    return pattern->capture_count == 2 || FAIL(error, "its regexp must capture two numbers, x and y");
}

static double captured_number(const char *name, regmatch_t group) {
    if (group.rm_so < 0)
        return 0;
    char *digits = memory_copy(name + group.rm_so, (size_t)(group.rm_eo - group.rm_so));
    double number = (double)strtol(digits, NULL, 10);
    free(digits);
    return number;
}

static bool add_matches(const char *path, const json_t *node, const Pattern *pattern, const PathList *names,
                        WorldEntries *entries, Error *error) {
    ShapePoint scale = {1, 1}, offset = {0};
    if (!node_pixels(node, "multiplierX", &scale.x, error) ||
        !node_pixels(node, "multiplierY", &scale.y, error) ||
        !node_pixels(node, "offsetX", &offset.x, error) || !node_pixels(node, "offsetY", &offset.y, error))
        return false;
    regex_t compiled;
    if (regcomp(&compiled, pattern->posix.data, REG_EXTENDED) != 0)
        return FAIL(error, "its regexp \"%s\" is not valid", node_text(node, "regexp"));
    bool ok = true;
    for (size_t i = 0; ok && i < names->count; i++) {
        const char *name = names->items[i];
        regmatch_t groups[MAX_GROUPS];
        /* An editor's backup, such as a.tmx~, matches a pattern that has no $ at its end. */
        bool is_map = path_has_extension(name, "tmx") || path_has_extension(name, "tmj") ||
                      path_has_extension(name, "json");
        if (!is_map || regexec(&compiled, name, MAX_GROUPS, groups, 0) != 0)
            continue;
        ShapePoint at = {captured_number(name, groups[pattern->captures[0]]),
                         captured_number(name, groups[pattern->captures[1]])};
        ok = add_entry(entries, path, name,
                       (ShapePoint){at.x * scale.x + offset.x, at.y * scale.y + offset.y}, error);
    }
    regfree(&compiled);
    return ok;
}

static bool read_patterns(Importer *importer, const char *path, json_t *patterns, WorldEntries *entries) {
    Error *error = importer->error;
    PathList names = {0};
    if (json_array_size(patterns))
        source_list_beside(importer->options, path, &names);
    bool ok =
        json_array_size(patterns) <= MAX_PATTERNS || FAIL(error, "it has over %d patterns", MAX_PATTERNS);
    for (size_t i = 0; ok && i < json_array_size(patterns); i++) {
        const json_t *node = json_array_get(patterns, i);
        Pattern pattern = {0};
        ok = translate(&pattern, node_text(node, "regexp"), error);
        buffer_text(&pattern.posix);
        ok = ok && add_matches(path, node, &pattern, &names, entries, error);
        if (!ok)
            error_prefix(error, "pattern %zu", i + 1);
        buffer_free(&pattern.posix);
    }
    ARRAY_EACH (name, &names)
        free(*name);
    ARRAY_FREE(&names);
    return ok;
}

bool world_file_read(Importer *importer, const char *path, const json_t *root, WorldEntries *entries) {
    Error *error = importer->error;
    json_t *maps, *patterns, *map;
    if (!node_list(root, "maps", &maps, error) || !node_list(root, "patterns", &patterns, error))
        return false;
    size_t index;
    json_array_foreach (maps, index, map) {
        if (!read_listed(path, map, entries, error)) {
            error_prefix(error, "map %zu", index + 1);
            return false;
        }
    }
    return read_patterns(importer, path, patterns, entries) &&
           (entries->count || FAIL(error, "it lists no map, and no file beside it matches a pattern"));
}

void world_entries_free(WorldEntries *entries) {
    ARRAY_EACH (entry, entries)
        free(entry->path);
    ARRAY_FREE(entries);
}
