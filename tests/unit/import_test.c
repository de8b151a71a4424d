/* Art, masks and the demo. The rest of reading maps is tested through the program, in e2e/test_map_*.py. */
#include "import/demo.h"
#include "import/import.h"
#include "import/reach.h"
#include "unit/unit.h"

#include <jansson.h>

#define PNG "\x89PNG\r\n\x1A\n pixels"
#define FILE_OF(name, text)                                                                                  \
    { name, text, sizeof(text) - 1 }
#define MAP(attributes, body)                                                                                \
    "<map width='4' height='2' tilewidth='16' tileheight='16' " attributes ">" body "</map>"
#define SHEET(first_gid, image)                                                                              \
    "<tileset firstgid='" first_gid "' tilewidth='16' tileheight='32' margin='1' spacing='2'>"               \
    "<tileoffset x='3' y='-4'/><image source='" image "' trans='ff00ff' width='36' height='68'/></tileset>"
#define LAYER(attributes, cells) "<layer " attributes "><data encoding='csv'>" cells "</data></layer>"

static Import import_from(const char *name, const EmbeddedFile *files) {
    Import import;
    Error error;
    bool ok = import_file(name, &(ImportOptions){.with_assets = true, .files = files}, &import, &error);
    ck_assert_msg(ok, "%s", error.message);
    return import;
}

static Import import_map(const char *map) {
    const EmbeddedFile files[] = {
        {"a.tmx", map, strlen(map)},
        FILE_OF("a.png", PNG),
        FILE_OF("b.png", "GIF89a\0\0\0\0 no size"),
        FILE_OF("page.png", "<html>not an image</html>"),
        {0},
    };
    return import_from("a.tmx", files);
}

/* expected may be any part of art.json, with ' for ". */
static void assert_art_has(Import *import, const char *expected) {
    Asset *last = &import->assets.items[import->assets.count - 1];
    ck_assert_str_eq(last->name, "art.json");
    json_t *valid = json_loads(buffer_text(&last->content), 0, NULL);
    ck_assert_ptr_nonnull(valid);
    json_decref(valid);
    char *text = text_copy(last->content.data);
    for (char *at = text; (at = strchr(at, '"'));)
        *at = '\'';
    ck_assert_msg(strstr(text, expected), "%.2000s", text);
    free(text);
}

START_TEST(art_describes_the_visible_layers) {
    Import import = import_map(MAP(
        "",
        SHEET("1", "a.png") SHEET("5", "b.png") LAYER("name='hidden' visible='0'", "5,5,5,5,5,5,5,5")
            LAYER("name='empty'", "0,0,0,0,0,0,0,0") "<group name='Above' opacity='0.5' offsetx='18'>" LAYER(
                "name='roof' opacity='0.5'", "1,1,1,1,1,0,2684354562,4") "</group>"));
    ck_assert_uint_eq(import.assets.count, 2);
    ck_assert_str_eq(import.assets.items[0].name, "image-0.png");
    ck_assert_str_eq(buffer_text(&import.assets.items[0].content), PNG);
    assert_art_has(
        &import, "{'tile_width':16,'tile_height':16,'tilesets':[{'first_tile':1,'tile_count':4,"
                 "'image':'image-0.png','columns':2,'tile_width':16,'tile_height':32,'margin':1,'spacing':2,"
                 "'offset_x':3,'offset_y':-4,'transparent_color':'#ff00ff'}],"
                 "'layers':[{'name':'roof','opacity':0.25,'above':true,'offset_x':2.0,'offset_y':0.0,"
                 "'chunks':[{'x':1,'y':0,'width':4,'height':2,'cells':[8,-4,0,21,32]}]}]}");
    import_free(&import);
}
END_TEST

START_TEST(image_is_known_by_its_signature_and_a_missing_one_leaves_a_gap) {
    Import import = import_map(MAP("", SHEET("1", "gone.png") SHEET("5", "page.png") SHEET("9", "b.png")
                                           LAYER("", "1,5,9,0,0,0,0,0")));
    ck_assert_uint_eq(import.assets.count, 2);
    ck_assert_str_eq(import.assets.items[0].name, "image-0.gif");
    ck_assert_str_eq(import.assets.items[0].content_type, "image/gif");
    assert_art_has(&import, "'cells':[0,-1,8,0,-4]");
    ck_assert_ptr_nonnull(strstr(buffer_text(&import.summary), "could not read 2 images"));
    import_free(&import);
}
END_TEST

START_TEST(each_picture_of_a_collection_is_a_tileset) {
    Import import = import_map(MAP("", "<tileset firstgid='1'><tile id='7'><image source='a.png' width='5' "
                                       "height='9'/></tile></tileset>" LAYER("", "8,1,0,0,0,0,0,0")));
    assert_art_has(&import,
                   "'tile_count':1,'image':'image-0.png','columns':1,'tile_width':5,'tile_height':9");
    assert_art_has(&import, "'cells':[8,0,-6]");
    import_free(&import);
}
END_TEST

START_TEST(map_without_images_has_no_art) {
    Import import = import_map(MAP("", SHEET("1", "gone.png") LAYER("", "1,1,1,1,1,1,1,1")));
    ck_assert_uint_eq(import.assets.count, 0);
    import_free(&import);
}
END_TEST

static const char *const extended_maps[] = {
    MAP("orientation='isometric'", SHEET("1", "a.png") LAYER("", "1,1,1,1,1,1,1,1")),
    MAP("", SHEET("1", "a.png") "<objectgroup><object gid='1'/></objectgroup>"),
};

START_TEST(art_that_the_first_release_cannot_draw_is_not_in_art_json) {
    Import import = import_map(extended_maps[_i]);
    ck_assert_uint_eq(import.assets.count, 2);
    ck_assert_str_eq(import.assets.items[1].name, "art-extended.json");
    import_free(&import);
}
END_TEST

#define FULL(name) LAYER("name='" name "'", "1,1,1,1,1,1,1,1")
#define PICTURES "<objectgroup><object gid='1'/></objectgroup>"
#define MARKED_ABOVE                                                                                         \
    "<group><properties><property name='above' value='true'/></properties>" FULL("a") "</group>"

static const struct {
    const char *layers, *above;
} stacks[] = {
    {FULL("ground") FULL("overlay") FULL("path") PICTURES, "...."},
    {FULL("ground") FULL("overlay") FULL("path") FULL("roof") FULL("tree top"), "...xx"},
    {FULL("ground") PICTURES FULL("Above Player") PICTURES LAYER("name='collision'", "1,0,0,0,0,0,0,0"),
     "..xxx"},
    {FULL("ground") MARKED_ABOVE FULL("path"), ".xx"},
    {FULL("ground") "<objectgroup name='floorLayer'/>" FULL("path"), ".x"},
};

START_TEST(characters_go_in_at_one_place_so_that_layers_keep_their_order) {
    char *map = text_format(MAP("", SHEET("1", "a.png") "%s"), stacks[_i].layers), above[8] = "";
    Import import = import_map(map);
    json_t *art = json_loads(buffer_text(&import.assets.items[1].content), 0, NULL), *layer;
    size_t index;
    json_array_foreach (json_object_get(art, "layers"), index, layer)
        above[index] = json_is_true(json_object_get(layer, "above")) ? 'x' : '.';
    ck_assert_str_eq(above, stacks[_i].above);
    json_decref(art);
    import_free(&import);
    free(map);
}
END_TEST

/* The start of an image of 48 by 32 pixels, in each format. */
static const EmbeddedFile headers[] = {
    FILE_OF("a", "\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\0\x30\0\0\0\x20"),
    FILE_OF("a", "GIF89a\x30\0\x20\0\0\0"),
    FILE_OF("a", "\xFF\xD8\xFF\xE0\0\4ab\xFF\xC4\0\2\xFF\xFF\xC2\0\x11\x08\0\x20\0\x30"),
    FILE_OF("a", "RIFF....WEBPVP8X........\x2F\0\0\x1F\0\0"),
    FILE_OF("a", "RIFF....WEBPVP8L....\x2F\x2F\xC0\x07\0"),
    FILE_OF("a", "RIFF....WEBPVP8 .......\x9D\x01\x2A\x30\0\x20\0"),
};

START_TEST(image_with_no_size_in_the_map_has_its_files) {
    const EmbeddedFile files[] = {
        FILE_OF("a.tmx",
                MAP("", "<tileset tilewidth='16' tileheight='16'><image source='a'/></tileset>" FULL("a"))),
        headers[_i],
        {0},
    };
    Import import = import_from("a.tmx", files);
    assert_art_has(&import, "'tile_count':6,");
    assert_art_has(&import, "'columns':3,");
    import_free(&import);
}
END_TEST

START_TEST(what_is_not_drawn_gets_a_note) {
    Import import =
        import_map(MAP("", SHEET("1", "a.png")
                               LAYER("parallaxx='0.5' mode='multiply'",
                                     "1,1,1,1,1,1,1,1") "<objectgroup><object><text>a</text></object><object "
                                                        "gid='1' type='npc' y='16'/></objectgroup>"));
    const char *const notes[] = {"the parallax of layers (1)", "the blend modes of layers (1)",
                                 "text objects (1)", "pictures of NPCs"};
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        ck_assert_msg(strstr(buffer_text(&import.summary), notes[i]), "%s", import.summary.data);
    import_free(&import);
}
END_TEST

START_TEST(maps_of_a_world_share_tilesets_and_lie_in_world_tiles) {
    const EmbeddedFile files[] = {
        FILE_OF("all.world", "{\"maps\":[{\"fileName\":\"x/a.tmx\"},{\"fileName\":\"y/b.tmx\",\"y\":-160}]}"),
        FILE_OF("a.tmx", MAP("", "<tileset firstgid='1' source='../set.tsx'/>" LAYER("", "2,2,2,2,2,2,2,6"))),
        FILE_OF("b.tmx",
                MAP("infinite='1'", "<tileset firstgid='5' source='../set.tsx'/>" LAYER(
                                        "", "<chunk x='-2' y='0' width='2' height='1'>0,0</chunk><chunk "
                                            "x='0' y='0' width='2' height='1'>6,0</chunk>"))),
        FILE_OF("set.tsx", SHEET("1", "a.png")),
        FILE_OF("a.png", PNG),
        {0},
    };
    Import import = import_from("all.world", files);
    ck_assert_uint_eq(import.assets.count, 2);
    assert_art_has(&import, "'chunks':[{'x':0,'y':0,'width':4,'height':2,'cells':[16,-6,0]}]");
    assert_art_has(&import, "'chunks':[{'x':0,'y':-10,'width':2,'height':1,'cells':[16,0]}]");
    import_free(&import);
}
END_TEST

START_TEST(art_past_its_limit_is_left_out_with_a_note) {
    Buffer map = {0};
    buffer_add_text(&map, "<map width='2048' height='2048' tilewidth='16' tileheight='16'>" SHEET(
                              "1", "a.png") "<layer><data encoding='csv'>");
    for (int pair = 0; pair < 2048 * 1024; pair++)
        buffer_add_text(&map, "2,3,");
    buffer_add_text(&map, "</data></layer></map>");
    Import import = import_map(buffer_text(&map));
    ck_assert_uint_eq(import.assets.count, 0);
    ck_assert_ptr_nonnull(strstr(buffer_text(&import.summary), "art is left out"));
    import_free(&import);
    buffer_free(&map);
}
END_TEST

START_TEST(area_that_is_no_rectangle_covers_only_its_own_tiles) {
    Import import = import_map(MAP(
        "",
        "<objectgroup><object name='wedge' x='16'><polygon points='0,0 48,0 0,32'/></object></objectgroup>"));
    const MapObject *wedge = catalog_find_object(import.catalog, "wedge");
    char covered[9] = "";
    for (int32_t i = 0; i < 8; i++)
        covered[i] = object_covers(wedge, (Tile){i % 4, i / 4}) ? 'x' : '.';
    ck_assert_str_eq(covered, ".xx..x..");
    import_free(&import);
}
END_TEST

static uint32_t region_of(const Catalog *catalog, const Regions *regions, const char *name) {
    Tile tile;
    ck_assert(reach_open_tile(catalog, catalog_find_object(catalog, name), &tile));
    return regions_at(regions, tile);
}

START_TEST(demo_has_art_no_mistakes_and_a_cave_behind_its_door) {
    Import import = import_from(DEMO_MAP_NAME, demo_files);
    assert_art_has(&import, "'name':'Above','opacity':1.0,'above':true");
    ck_assert_ptr_null(strstr(buffer_text(&import.summary), "warning"));
    ck_assert_ptr_nonnull(strstr(import.summary.data, "the spawn reaches every open tile"));

    Catalog *catalog = import.catalog;
    const MapObject *door = catalog_find_object(catalog, "cave_door");
    ck_assert_str_eq(door->settings, "{\"locked\":true}");
    catalog_set_open(catalog, (Tile){door->rect.x, door->rect.y}, false);
    Regions *regions = regions_new(catalog);
    bool *reached = reach_regions(catalog, regions);
    ck_assert(reached[region_of(catalog, regions, "island_portal")]);
    ck_assert(reached[region_of(catalog, regions, "cliff_landing")]);
    ck_assert(!reached[region_of(catalog, regions, "chest")]);
    free(reached);
    regions_free(regions);
    import_free(&import);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, art_describes_the_visible_layers);
    tcase_add_test(tests, image_is_known_by_its_signature_and_a_missing_one_leaves_a_gap);
    tcase_add_test(tests, each_picture_of_a_collection_is_a_tileset);
    tcase_add_test(tests, map_without_images_has_no_art);
    tcase_add_loop_test(tests, art_that_the_first_release_cannot_draw_is_not_in_art_json, 0,
                        COUNT_OF(extended_maps));
    tcase_add_loop_test(tests, characters_go_in_at_one_place_so_that_layers_keep_their_order, 0,
                        COUNT_OF(stacks));
    tcase_add_loop_test(tests, image_with_no_size_in_the_map_has_its_files, 0, COUNT_OF(headers));
    tcase_add_test(tests, what_is_not_drawn_gets_a_note);
    tcase_add_test(tests, maps_of_a_world_share_tilesets_and_lie_in_world_tiles);
    tcase_add_test(tests, art_past_its_limit_is_left_out_with_a_note);
    tcase_add_test(tests, area_that_is_no_rectangle_covers_only_its_own_tiles);
    tcase_add_test(tests, demo_has_art_no_mistakes_and_a_cave_behind_its_door);
}
