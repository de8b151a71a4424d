/* One unit is one tile, so positions in the picture are world tiles. */
#include "import/svg.h"

#include "import/reach.h"

#include <jansson.h>
#include <math.h>

#define FLOOR_COLOR "#f4f1e8"
#define WALL_COLOR "#3b4252"
#define CUT_OFF_COLOR "#f2a7a0"
#define BORDER_COLOR "#7aa2d6"

enum {
    MAX_PATH_RUNS = 4000,
    MAX_LABELS = 400,
    LEGEND_PIXELS = 30,
    LEGEND_ROW_PIXELS = 20,
    MIN_WIDTH_PIXELS = 880
};

static const char *const kind_colors[] = {
    [OBJECT_SPAWN] = "#15a349",  [OBJECT_NPC] = "#e8750c",  [OBJECT_AREA] = "#0e9aa7",
    [OBJECT_PORTAL] = "#a32cd6", [OBJECT_DOOR] = "#c9a400", [OBJECT_OTHER] = "#8a8f98",
};

typedef struct {
    FILE *out;
    const Catalog *catalog;
    const Regions *regions;
    const bool *reached;     /* By region. */
    const MapObject *object; /* The one being drawn, */
    uint8_t terrain;         /* and the same of terrains. */
    double pixel;            /* In tiles. */
} Picture;

typedef bool TileTest(const Picture *picture, Tile tile);

static bool is_solid(const Picture *picture, Tile tile) {
    return !catalog_is_open(picture->catalog, tile);
}

/* Asked only at the start of a run of open tiles, which all share a region. */
static bool is_cut_off(const Picture *picture, Tile tile) {
    return !picture->reached[regions_at(picture->regions, tile)];
}

static bool is_open(const Picture *picture, Tile tile) {
    return catalog_is_open(picture->catalog, tile);
}

static bool is_in_object(const Picture *picture, Tile tile) {
    return object_covers(picture->object, tile);
}

static bool has_terrain(const Picture *picture, Tile tile) {
    return catalog_terrain_at(picture->catalog, tile) == picture->terrain;
}

/* Draws the runs of tiles that pass the test and, if given, whose first passes run_test. Paths are kept
 * short, since XML readers limit an attribute's length. */
static void write_runs(const Picture *picture, Rect rect, TileTest *test, TileTest *run_test) {
    size_t runs = 0;
    fputs("<path d=\"", picture->out);
    for (int32_t y = rect.y; y < rect.y + rect.height; y++) {
        for (int32_t x = rect.x; x < rect.x + rect.width; x++) {
            int32_t first = x;
            while (x < rect.x + rect.width && test(picture, (Tile){x, y}))
                x++;
            if (x == first || (run_test && !run_test(picture, (Tile){first, y})))
                continue;
            fprintf(picture->out, "M%d %dh%dv1H%dz", first, y, x - first, first);
            if (++runs % MAX_PATH_RUNS == 0)
                fputs("\"/>\n<path d=\"", picture->out);
        }
    }
    fputs("\"/>", picture->out);
}

static void write_text(FILE *out, const char *text) {
    for (; *text; text++) {
        if (strncmp(text, "\xEF\xBF\xBE", 3) == 0 || strncmp(text, "\xEF\xBF\xBF", 3) == 0)
            text += 2; /* Valid UTF-8, but not XML. */
        else if (strchr("<>&\"", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
}

static void write_rect(FILE *out, Rect rect, const char *attributes) {
    fprintf(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"%s/>", rect.x, rect.y, rect.width,
            rect.height, attributes);
}

/* Steps of the golden angle keep hues apart. Solid terrains are dark, as walls are. */
static char *terrain_color(const TileCounts *counts, size_t number) {
    return text_format("hsl(%zu,50%%,%d%%)", (70 + number * 137) % 360, counts[number].open ? 68 : 32);
}

static void write_terrains(Picture picture, const TileCounts *counts) {
    const Catalog *catalog = picture.catalog;
    for (size_t i = 0; i < catalog->terrain_names.count; i++) {
        char *color = terrain_color(counts, i + 1);
        picture.terrain = (uint8_t)(i + 1);
        fprintf(picture.out, "<g class=\"terrain\" fill=\"%s\" shape-rendering=\"crispEdges\"><title>",
                color);
        write_text(picture.out, catalog->terrain_names.items[i]);
        fputs("</title>", picture.out);
        write_runs(&picture, catalog->bounds, has_terrain, NULL);
        fputs("</g>\n", picture.out);
        free(color);
    }
}

static void write_grid(const Picture *picture, const TileCounts *counts) {
    FILE *out = picture->out;
    Rect bounds = picture->catalog->bounds;
    write_rect(out, bounds, " fill=\"" FLOOR_COLOR "\"");
    fputs("\n<g id=\"walls\" fill=\"" WALL_COLOR "\" shape-rendering=\"crispEdges\">", out);
    write_runs(picture, bounds, is_solid, NULL);
    fputs("</g>\n", out);
    write_terrains(*picture, counts);
    fprintf(out, "<g id=\"unreachable\" fill=\"" CUT_OFF_COLOR "\"%s shape-rendering=\"crispEdges\">",
            picture->catalog->terrain ? " fill-opacity=\"0.6\"" : "");
    write_runs(picture, bounds, is_open, is_cut_off);
    fprintf(out,
            "</g>\n<g id=\"maps\" fill=\"none\" stroke=\"" BORDER_COLOR
            "\" stroke-width=\"%g\" pointer-events=\"all\">\n",
            picture->pixel);
    ARRAY_EACH (map, &picture->catalog->maps) {
        fputs("<g><title>", out);
        write_text(out, map->id);
        fputs("</title>", out);
        write_rect(out, map->rect, "");
        fputs("</g>\n", out);
    }
    fputs("</g>\n", out);
}

static void write_patrol(const Picture *picture) {
    json_t *settings = json_loads(picture->object->settings, 0, NULL),
           *stops = json_object_get(settings, "patrol");
    if (json_array_size(stops)) {
        fputs("<polygon fill=\"none\" points=\"", picture->out);
        size_t index;
        const json_t *stop;
        json_array_foreach (stops, index, stop)
            fprintf(picture->out, "%.1f,%.1f ", json_number_value(json_array_get(stop, 0)) + 0.5,
                    json_number_value(json_array_get(stop, 1)) + 0.5);
        fputs("\"/>", picture->out);
    }
    json_decref(settings);
}

static void write_object(const Picture *picture) {
    const MapObject *object = picture->object;
    FILE *out = picture->out;
    const char *kind = object_kind_name(object->kind), *color = kind_colors[object->kind];
    bool is_large = object->kind == OBJECT_AREA || object->kind == OBJECT_OTHER;
    fprintf(out, "<g class=\"%s\" fill=\"%s\" fill-opacity=\"%s\" stroke=\"%s\"><title>%s ", kind, color,
            is_large ? "0.15" : "0.8", object->mask ? "none" : color, kind);
    write_text(out, object->name);
    fprintf(out, " at %d,%d ", object->rect.x, object->rect.y);
    write_text(out, object->settings);
    fputs("</title>", out);
    if (object->mask)
        write_runs(picture, object->rect, is_in_object, NULL);
    else
        write_rect(out, object->rect, "");
    if (object->kind == OBJECT_NPC)
        write_patrol(picture);
    fputs("</g>\n", out);
}

static void write_labels(const Picture *picture) {
    size_t count = 0;
    fprintf(picture->out,
            "<g id=\"labels\" font-size=\"11\" fill=\"#111\" stroke=\"#fff\" stroke-width=\"2.5\" "
            "paint-order=\"stroke\" text-anchor=\"middle\" pointer-events=\"none\">\n");
    ARRAY_EACH (object, &picture->catalog->objects) {
        if (object->kind == OBJECT_OTHER || count++ >= MAX_LABELS)
            continue;
        /* Scaled, since browsers refuse the tiny font size that tiles as units would need. */
        fprintf(picture->out, "<text transform=\"translate(%.1f %d) scale(%g)\" y=\"-3\">",
                object->rect.x + object->rect.width / 2.0, object->rect.y, picture->pixel);
        write_text(picture->out, object->name);
        fputs("</text>\n", picture->out);
    }
    fputs("</g>\n", picture->out);
}

/* Keys in rows that wrap. With no file, it only measures. */
typedef struct {
    FILE *out;
    int width, x, y;
} Legend;

static void write_key(Legend *legend, const char *name, const char *color) {
    int width = 32 + 7 * (int)strlen(name);
    if (legend->x && legend->x + width > legend->width) {
        legend->x = 0;
        legend->y += LEGEND_ROW_PIXELS;
    }
    if (legend->out) {
        fprintf(legend->out,
                "<rect x=\"%d\" y=\"%d\" width=\"12\" height=\"12\" fill=\"%s\"/><text x=\"%d\" y=\"%d\">",
                legend->x + 4, legend->y + 9, color, legend->x + 20, legend->y + 19);
        write_text(legend->out, name);
        fputs("</text>\n", legend->out);
    }
    legend->x += width;
}

/* Returns its height. */
static int write_legend(Legend legend, const Catalog *catalog, const TileCounts *counts) {
    write_key(&legend, "solid", WALL_COLOR);
    write_key(&legend, "out of the spawn's reach", CUT_OFF_COLOR);
    write_key(&legend, "map border", BORDER_COLOR);
    for (ObjectKind kind = 0; kind <= OBJECT_OTHER; kind++)
        write_key(&legend, object_kind_name(kind), kind_colors[kind]);
    legend.x = legend.width; /* Terrains start a row. */
    for (size_t i = 0; i < catalog->terrain_names.count; i++) {
        char *color = terrain_color(counts, i + 1);
        write_key(&legend, catalog->terrain_names.items[i], color);
        free(color);
    }
    return legend.y + LEGEND_PIXELS;
}

void svg_write(const Catalog *catalog, FILE *out) {
    Rect bounds = catalog->bounds;
    int scale = (int)fmin(fmax(1600 / fmax(bounds.width, bounds.height), 1), 24);
    TileCounts *counts = catalog_count_terrain(catalog);
    int width = (int)fmax(bounds.width * scale, MIN_WIDTH_PIXELS),
        legend_height = write_legend((Legend){.width = width}, catalog, counts),
        height = bounds.height * scale + legend_height;
    Regions *regions = regions_new(catalog);
    bool *reached = reach_regions(catalog, regions);
    Picture picture = {out, catalog, regions, reached, .pixel = 1.0 / scale};
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" font-family=\"sans-serif\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
            width, height);
    fputs("<g id=\"legend\" font-size=\"12\">\n", out);
    write_legend((Legend){out, .width = width}, catalog, counts);
    fprintf(out, "</g>\n<g transform=\"translate(0 %d) scale(%d) translate(%d %d)\">\n", legend_height, scale,
            -bounds.x, -bounds.y);
    write_grid(&picture, counts);
    free(counts);
    fprintf(out, "<g id=\"objects\" stroke-width=\"%g\">\n", 1.5 * picture.pixel);
    ARRAY_EACH (object, &catalog->objects) {
        picture.object = object;
        write_object(&picture);
    }
    fprintf(
        out, "<circle id=\"spawn\" cx=\"%.1f\" cy=\"%.1f\" r=\"%g\" fill=\"none\" stroke=\"%s\"/>\n</g>\n",
        catalog->spawn.x + 0.5, catalog->spawn.y + 0.5, 0.7 + 5 * picture.pixel, kind_colors[OBJECT_SPAWN]);
    write_labels(&picture);
    fputs("</g>\n</svg>\n", out);
    free(reached);
    regions_free(regions);
}
