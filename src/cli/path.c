#include "cli/command.h"
#include "cli/import_flags.h"
#include "import/source.h"
#include "world/path_finder.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
    const char *queries;
    bool tiles;
} PathOptions;

static const Flag path_flags[] = {
    {"queries", "TSV", "answer each line of this file", FLAG_TEXT, .offset = offsetof(PathOptions, queries)},
    {"tiles", NULL, "after the number, print each tile stepped on as X,Y", FLAG_SWITCH,
     .offset = offsetof(PathOptions, tiles)},
    {0},
};

typedef struct {
    Tile start, goal;
} Query;

typedef ARRAY(Query) QueryList;

static const char *const field_names[] = {"start_x", "start_y", "goal_x", "goal_y"};

enum { FIELD_COUNT = COUNT_OF(field_names) };

static bool add_query(QueryList *queries, char *const *fields, Error *error) {
    int numbers[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        Error cause = {.message = "is missing"};
        if (!*fields[i] || !parse_integer(fields[i], INT_MIN, INT_MAX, &numbers[i], &cause))
            return FAIL(error, "%s %s; a query is four numbers with tabs or spaces between them",
                        field_names[i], cause.message);
    }
    *ARRAY_ADD(queries) = (Query){{numbers[0], numbers[1]}, {numbers[2], numbers[3]}};
    return true;
}

/* Two tabs enclose an empty field: skipping it would shift a further column into its place. */
static char *take_field(char **rest) {
    char *field = *rest + strspn(*rest, " "), *end = field + strcspn(field, " \t");
    *rest = end + strspn(end, " ");
    *rest += **rest == '\t';
    *end = '\0';
    return field;
}

static bool read_line(char *line, QueryList *queries, Error *error) {
    line += strspn(line, " \t");
    if (!*line || *line == '#')
        return true;
    char *fields[FIELD_COUNT];
    size_t name_count = 0;
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        fields[i] = take_field(&line);
        name_count += !strcasecmp(fields[i], field_names[i]);
    }
    return name_count == FIELD_COUNT || add_query(queries, fields, error);
}

static bool read_lines(char *text, QueryList *queries, Error *error) {
    for (size_t number = 1; *text; number++) {
        char *line = text, *end = text + strcspn(text, "\r\n");
        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        if (!read_line(line, queries, error)) {
            error_prefix(error, "line %zu", number);
            return false;
        }
    }
    return true;
}

static bool read_queries(const char *path, QueryList *queries, Error *error) {
    Buffer text = {0};
    bool done = source_read_text(&(ImportOptions){0}, path, &text, error) &&
                read_lines(buffer_text(&text), queries, error);
    if (!done)
        error_prefix(error, "could not read queries \"%s\"", path);
    buffer_free(&text);
    return done;
}

static void print_answer(PathFinder *finder, const Navigator *navigator, Query query, bool with_tiles) {
    Path path;
    path_finder_begin(finder, navigator, NULL, query.start, &query.goal, 1);
    if (path_finder_continue(finder, SIZE_MAX, &path) != SEARCH_FOUND) {
        puts("-1");
        return;
    }
    printf("%zu", path.step_count);
    Tile tile = query.start;
    for (size_t i = 0; with_tiles && i < path.step_count; i++) {
        tile = tile_step(tile, path.steps[i]);
        printf(" %d,%d", tile.x, tile.y);
    }
    putchar('\n');
}

static void explain_tile(const Catalog *catalog, const char *role, Tile tile) {
    Tile last = rect_last(catalog->bounds);
    if (!rect_contains(catalog->bounds, tile))
        fprintf(stderr, "the %s %d,%d is outside the world, which runs from %d,%d to %d,%d\n", role, tile.x,
                tile.y, catalog->bounds.x, catalog->bounds.y, last.x, last.y);
    else if (!catalog_is_open(catalog, tile))
        fprintf(stderr, "the %s %d,%d is solid\n", role, tile.x, tile.y);
}

static bool answer(const char *file, const ImportOptions *import_options, const PathOptions *options,
                   const QueryList *queries, Error *error) {
    Import import = {0};
    if (!import_file(file, import_options, &import, error))
        return false;
    Navigator *navigator = navigator_new(import.catalog);
    import.catalog = NULL;
    import_free(&import);
    PathFinder *finder = path_finder_new();
    ARRAY_EACH (query, queries) {
        print_answer(finder, navigator, *query, options->tiles);
        if (!options->queries) {
            explain_tile(navigator_catalog(navigator), "start", query->start);
            explain_tile(navigator_catalog(navigator), "goal", query->goal);
        }
    }
    path_finder_free(finder);
    navigator_release(navigator);
    return true;
}

static int run(int argc, char **argv) {
    PathOptions options = {0};
    ImportOptions import_options = import_flags_defaults();
    Arguments arguments =
        command_parse(&path_command, argc, argv,
                      (FlagGroup[]){{path_flags, &options}, {import_flags, &import_options}, {0}});
    QueryList queries = {0};
    Error error;
    int status = EXIT_SUCCESS;
    if (arguments.count != (options.queries ? 1 : 1 + FIELD_COUNT))
        status = command_misused(&path_command, "give either four coordinates or --queries");
    else if (!options.queries && !add_query(&queries, arguments.items + 1, &error))
        status = command_misused(&path_command, "%s", error.message);
    else if ((options.queries && !read_queries(options.queries, &queries, &error)) ||
             !answer(arguments.items[0], &import_options, &options, &queries, &error))
        status = command_failed(&error);
    ARRAY_FREE(&queries);
    import_flags_free(&import_options);
    return status;
}

const Command path_command = {
    .name = "path",
    .summary = "measure shortest paths on a map file",
    .usage = "FILE X Y X Y [OPTION]...\nFILE --queries TSV [OPTION]...",
    .description =
        "Prints the number of steps from the first world tile to the second, or -1 if there is no\n"
        "path. Every door counts as open. Needs no database.\n\n"
        "A line of TSV is start_x start_y goal_x goal_y, and gets a line of output. Further columns,\n"
        "blank lines and lines that start with # are ignored.",
    .least_arguments = 1,
    .most_arguments = 1 + FIELD_COUNT,
    .run = run,
};
