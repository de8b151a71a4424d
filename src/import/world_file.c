#include "import/world_file.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { MAX_FILES = 10000, MAX_PATTERNS = 100, MAX_MATCH_STEPS = 100000, MAX_MATCH_KIB = 16384 };

typedef struct {
    pcre2_code *code;
    pcre2_match_context *limits;
    pcre2_match_data *match;
    ShapePoint scale, offset;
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

static bool refuse_regexp(Error *error, const char *what, int code) {
    PCRE2_UCHAR cause[200];
    pcre2_get_error_message(code, cause, sizeof cause);
    return FAIL(error, "its regexp %s: %s", what, (const char *)cause);
}

/* Tiled gives its patterns to PCRE2 too. */
static bool pattern_read(const json_t *node, Pattern *pattern, Error *error) {
    *pattern = (Pattern){.scale = {1, 1}};
    int code;
    PCRE2_SIZE offset;
    pattern->code =
        pcre2_compile((PCRE2_SPTR)node_text(node, "regexp"), PCRE2_ZERO_TERMINATED,
                      PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C, &code, &offset, NULL);
    if (!pattern->code)
        return refuse_regexp(error, "cannot be read", code);
    uint32_t captures = 0;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_CAPTURECOUNT, &captures);
    if (captures != 2)
        return FAIL(error, "its regexp must capture two numbers, x and y");
    pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    pattern->limits = pcre2_match_context_create(NULL);
    if (!pattern->match || !pattern->limits)
        return FAIL(error, "out of memory");
    pcre2_set_match_limit(pattern->limits, MAX_MATCH_STEPS);
    pcre2_set_heap_limit(pattern->limits, MAX_MATCH_KIB);
    return node_pixels(node, "multiplierX", &pattern->scale.x, error) &&
           node_pixels(node, "multiplierY", &pattern->scale.y, error) &&
           node_pixels(node, "offsetX", &pattern->offset.x, error) &&
           node_pixels(node, "offsetY", &pattern->offset.y, error);
}

static void pattern_free(Pattern *pattern) {
    pcre2_code_free(pattern->code);
    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
}

/* As in Tiled, a group that is not set or holds no number is 0. */
static double captured_number(const Pattern *pattern, uint32_t group) {
    PCRE2_UCHAR digits[256];
    PCRE2_SIZE size = sizeof digits;
    bool is_set = pcre2_substring_copy_bynumber(pattern->match, group, digits, &size) == 0;
    return is_set ? (double)strtol((const char *)digits, NULL, 10) : 0;
}

static bool add_match(const char *path, const Pattern *pattern, const char *name, WorldEntries *entries,
                      Error *error) {
    /* An editor's backup, such as a.tmx~, matches a pattern that has no $ at its end. */
    if (!path_has_extension(name, "tmx") && !path_has_extension(name, "tmj") &&
        !path_has_extension(name, "json"))
        return true;
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0, pattern->match,
                             pattern->limits);
    if (result < 0)
        return result == PCRE2_ERROR_NOMATCH || refuse_regexp(error, "cannot be matched", result);
    ShapePoint pixels = {captured_number(pattern, 1) * pattern->scale.x + pattern->offset.x,
                         captured_number(pattern, 2) * pattern->scale.y + pattern->offset.y};
    return add_entry(entries, path, name, pixels, error);
}

/* A new file in the folder may match, so the folder counts as read. */
static void list_candidates(const ImportOptions *options, const char *path, PathList *names) {
    char *folder = path_resolve(path, ".");
    if (options->files_read)
        file_stamps_add(options->files_read, folder);
    free(folder);
    source_list_beside(options, path, names);
}

static bool read_patterns(Importer *importer, const char *path, json_t *patterns, WorldEntries *entries) {
    Error *error = importer->error;
    PathList names = {0};
    if (json_array_size(patterns))
        list_candidates(importer->options, path, &names);
    bool ok =
        json_array_size(patterns) <= MAX_PATTERNS || FAIL(error, "it has over %d patterns", MAX_PATTERNS);
    for (size_t i = 0; ok && i < json_array_size(patterns); i++) {
        Pattern pattern;
        ok = pattern_read(json_array_get(patterns, i), &pattern, error);
        for (size_t name = 0; ok && name < names.count; name++)
            ok = add_match(path, &pattern, names.items[name], entries, error);
        if (!ok)
            error_prefix(error, "pattern %zu", i + 1);
        pattern_free(&pattern);
    }
    path_list_free(&names);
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
