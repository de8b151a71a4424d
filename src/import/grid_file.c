#include "import/grid_file.h"

#include "import/source.h"

#include <ctype.h>
#include <stdio.h>

enum { UNKNOWN, SOLID, OPEN, SPAWN };

typedef struct {
    uint8_t meanings[256];
    const char *legend;
} Alphabet;

static const Alphabet text_alphabet = {
    {['#'] = SOLID, ['.'] = OPEN, ['S'] = SPAWN, ['s'] = SPAWN},
    "# for solid, . for open or S for the spawn",
};

static const Alphabet moving_ai_alphabet = {
    {['.'] = OPEN,
     ['G'] = OPEN,
     ['g'] = OPEN,
     ['S'] = OPEN,
     ['s'] = OPEN,
     ['@'] = SOLID,
     ['O'] = SOLID,
     ['o'] = SOLID,
     ['T'] = SOLID,
     ['t'] = SOLID,
     ['W'] = SOLID,
     ['w'] = SOLID},
    "., G or S for open and @, O, T or W for solid",
};

typedef struct {
    const char *rest; /* What follows this line. */
    const char *text;
    size_t length, number;
} Line;

/* Moves to the next line that is not blank, and trims it. A line ends with LF, CRLF or CR. */
static bool line_next(Line *line) {
    while (*line->rest) {
        line->text = line->rest + strspn(line->rest, " \t");
        line->length = strcspn(line->text, "\r\n");
        const char *end = line->text + line->length;
        line->rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
        line->number++;
        while (line->length && isblank((unsigned char)line->text[line->length - 1]))
            line->length--;
        if (line->length)
            return true;
    }
    return false;
}

static bool check_characters(Line line, const Alphabet *alphabet, Error *error) {
    for (size_t x = 0; x < line.length; x++) {
        unsigned char character = (unsigned char)line.text[x];
        if (alphabet->meanings[character] != UNKNOWN)
            continue;
        char shown[16];
        snprintf(shown, sizeof shown, isprint(character) ? "\"%c\"" : "byte 0x%02X", character);
        return FAIL(error, "line %zu, column %zu: %s is not a tile; use %s", line.number, x + 1, shown,
                    alphabet->legend);
    }
    return true;
}

/* Checks the rows that follow line. A width of 0 is taken from the first. */
static bool measure(Line line, const Alphabet *alphabet, Rect *size, Error *error) {
    size_t width = (size_t)size->width;
    int32_t height = 0;
    for (; line_next(&line); height++) {
        if (!check_characters(line, alphabet, error))
            return false;
        width = width ? width : line.length;
        if (line.length != width)
            return FAIL(error, "line %zu has %zu tile%s, expected %zu as in %s", line.number, line.length,
                        plural(line.length), width, size->width ? "the header" : "the first row");
    }
    if (size->height && height != size->height)
        return FAIL(error, "it has %d row%s, expected %d as in the header", height, plural((size_t)height),
                    size->height);
    *size = (Rect){0, 0, (int32_t)width, height};
    return true;
}

static bool read_rows(Importer *importer, const char *path, Line line, const Alphabet *alphabet, Rect size) {
    if (!measure(line, alphabet, &size, importer->error))
        return false;
    Catalog *catalog = importer->result->catalog = catalog_new(size, importer->error);
    if (!catalog)
        return false;
    for (int32_t y = 0; line_next(&line); y++) {
        importer_progress(importer, "rows", (size_t)y * line.length, (size_t)size.height * line.length);
        uint64_t *row = catalog_word(catalog, (Tile){0, y});
        for (int32_t x = 0; x < size.width; x++) {
            uint8_t meaning = alphabet->meanings[(unsigned char)line.text[x]];
            row[x / 64] |= (uint64_t)(meaning >= OPEN) << (x % 64);
            if (meaning != SPAWN)
                continue;
            if (catalog->objects.count == WORLD_MAX_OBJECTS)
                return FAIL(importer->error, "it has over %d spawns", WORLD_MAX_OBJECTS);
            importer_add_spawn(importer, (Tile){x, y});
        }
    }
    char *stem = importer_map_stem(path);
    bool ok = importer_add_maps(importer, stem, size, NULL) && importer_find_regions(importer);
    free(stem);
    return ok;
}

static bool read_side(Line line, const char *keyword, const char *value, int32_t *side, Error *error) {
    char *end;
    long number = strtol(value, &end, 10);
    if (end != line.text + line.length || number < 1 || number > WORLD_MAX_SIDE)
        return FAIL(error, "line %zu: %s must be a whole number from 1 to %d", line.number, keyword,
                    WORLD_MAX_SIDE);
    *side = (int32_t)number;
    return true;
}

static bool starts_with_word(Line line, const char *word) {
    size_t length = strlen(word);
    return strncasecmp(line.text, word, length) == 0 && !isalnum((unsigned char)line.text[length]);
}

/* Leaves line at the header's last, "map". */
static bool read_header(Line *line, Rect *size, Error *error) {
    while (line_next(line)) {
        if (starts_with_word(*line, "map")) {
            if (size->width && size->height)
                return true;
            return FAIL(error, "the header gives no %s", size->height ? "width" : "height");
        }
        bool is_width = starts_with_word(*line, "width");
        if (is_width || starts_with_word(*line, "height")) {
            const char *keyword = is_width ? "width" : "height";
            if (!read_side(*line, keyword, line->text + strlen(keyword),
                           is_width ? &size->width : &size->height, error))
                return false;
        } else if (!starts_with_word(*line, "type")) {
            return FAIL(error, "line %zu: expected a Moving AI header line: type, height, width or map",
                        line->number);
        }
    }
    return FAIL(error, "the header does not end with the line \"map\"");
}

bool grid_file_read_text(Importer *importer, const char *path) {
    Buffer content = {0};
    bool ok = source_read_text(importer->options, path, &content, importer->error) &&
              read_rows(importer, path, (Line){.rest = content.data}, &text_alphabet, (Rect){0});
    buffer_free(&content);
    return ok;
}

bool grid_file_read_moving_ai(Importer *importer, const char *path) {
    Buffer content = {0};
    bool ok = source_read_text(importer->options, path, &content, importer->error);
    Line line = {.rest = content.data};
    Rect size = {0};
    ok = ok && read_header(&line, &size, importer->error) &&
         read_rows(importer, path, line, &moving_ai_alphabet, size);
    buffer_free(&content);
    return ok;
}
