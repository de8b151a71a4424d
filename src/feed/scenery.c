#include "feed/state.h"

#include "base/json.h"

void scenery_text_release(SceneryText *text) {
    if (text && --text->references == 0)
        free(text);
}

void scenery_drop_text(Scenery *scenery) {
    if (!scenery)
        return;
    scenery_text_release(scenery->text);
    scenery->text = NULL;
}

static Scenery *scenery_to_change(Feed *feed, uint32_t map) {
    Scenery **scenery = &feed->maps[map].scenery;
    if (!*scenery)
        *scenery = NEW(Scenery);
    scenery_drop_text(*scenery);
    return *scenery;
}

static void remove_prop(Feed *feed, const char *id) {
    Prop *prop = table_get(&feed->props, TEXT_KEY(id));
    if (!prop)
        return;
    scenery_to_change(feed, prop->map);
    table_remove(&feed->props, TEXT_KEY(id));
    link_remove(&prop->in_map);
    free(prop);
}

static void add_prop(Feed *feed, const Change *change, const char *texts) {
    size_t size = change_text_size(change, texts);
    Prop *prop = memory_zeroed(1, sizeof(Prop) + size);
    prop->map = change->map;
    prop->tile = change->tile;
    memcpy(prop->texts, texts, size);
    table_put(&feed->props, TEXT_KEY(prop->texts), prop);
    list_append(&scenery_to_change(feed, change->map)->props, &prop->in_map);
}

static void set_tiles(Feed *feed, const CommittedTick *tick, const Change *change) {
    size_t named_at = SIZE_MAX;
    TerrainId terrain = NO_TERRAIN;
    scenery_to_change(feed, change->map)->has_tiles = true;
    for (uint32_t i = 0; i < change->run_count; i++) {
        const TileRun *run = &tick->tile_runs.items[change->first_run + i];
        if (run->terrain_at != named_at)
            terrain = landscape_terrain_id(feed->landscape, tick->texts.data + run->terrain_at);
        named_at = run->terrain_at;
        for (Tile tile = run->first; tile.x < run->first.x + (int32_t)run->length; tile.x++)
            landscape_set_tile(feed->landscape, tile, terrain);
    }
}

void scenery_apply(Feed *feed, const CommittedTick *tick, const Change *change) {
    if (change->kind == CHANGE_TILES)
        set_tiles(feed, tick, change);
    if (change->kind == CHANGE_PROP || change->kind == CHANGE_PROP_REMOVED)
        remove_prop(feed, tick->texts.data + change->text_at);
    if (change->kind == CHANGE_PROP)
        add_prop(feed, change, tick->texts.data + change->text_at);
}

static void quote(Buffer *quoted, const char *name) {
    quoted->size = 0;
    buffer_add_quoted(quoted, name);
    buffer_text(quoted);
}

size_t scenery_write_runs(Feed *feed, Buffer *out, const CommittedTick *tick, const Change *change) {
    size_t at = out->size;
    Buffer terrain = {0};
    for (uint32_t i = 0; i < change->run_count; i++) {
        const TileRun *run = &tick->tile_runs.items[change->first_run + i];
        quote(&terrain, tick->texts.data + run->terrain_at);
        for (Tile tile = run->first; tile.x < run->first.x + (int32_t)run->length; tile.x++) {
            buffer_add_text(out, out->size > at ? "," : "");
            wire_changed_tile(out, &feed->map_names, change->map, tile, terrain.data);
        }
    }
    buffer_add_byte(out, '\0');
    buffer_free(&terrain);
    return at;
}

static void write_tiles(Feed *feed, Buffer *out, uint32_t map) {
    const Catalog *catalog = feed->map_names.catalog;
    ChangedTileList changes = {0};
    Buffer terrain = {0};
    TerrainId quoted = NO_TERRAIN;
    landscape_list_changes(feed->landscape, catalog->maps.items[map].rect, &changes);
    ARRAY_EACH (changed, &changes) {
        if (catalog_map_at(catalog, changed->tile) != map) /* Maps may overlap. */
            continue;
        buffer_add_text(out, quoted == NO_TERRAIN ? ",\"tiles\":[" : ",");
        if (changed->terrain != quoted)
            quote(&terrain, landscape_terrain(feed->landscape, changed->terrain).name);
        quoted = changed->terrain;
        wire_changed_tile(out, &feed->map_names, map, changed->tile, terrain.data);
    }
    buffer_add_text(out, quoted == NO_TERRAIN ? "" : "]");
    buffer_free(&terrain);
    ARRAY_FREE(&changes);
}

static void write_props(const Feed *feed, Buffer *out, const Link *props) {
    LIST_EACH (Prop, prop, props, in_map) {
        buffer_add_text(out, &prop->in_map == props->next ? ",\"props\":[{" : ",{");
        wire_prop(out, &feed->map_names, prop->map, prop->tile, change_second_text(prop->texts));
        buffer_add_byte(out, '}');
    }
    buffer_add_text(out, list_is_empty(props) ? "" : "]");
}

SceneryText *scenery_text(Feed *feed, uint32_t map) {
    Scenery *scenery = feed->maps[map].scenery;
    if (!scenery || scenery->text)
        return scenery ? scenery->text : NULL;
    Buffer json = {0};
    if (scenery->has_tiles)
        write_tiles(feed, &json, map);
    write_props(feed, &json, &scenery->props);
    SceneryText *text = scenery->text = memory_zeroed(1, sizeof(SceneryText) + json.size + 1);
    text->references = 1;
    text->size = json.size;
    memcpy(text->json, buffer_text(&json), json.size);
    buffer_free(&json);
    return text;
}

void scenery_free(Feed *feed) {
    Prop *prop;
    for (size_t position = 0; (prop = table_next(&feed->props, &position));)
        free(prop);
    table_free(&feed->props);
    for (size_t map = 0; map < feed->map_names.catalog->maps.count; map++) {
        scenery_drop_text(feed->maps[map].scenery);
        free(feed->maps[map].scenery);
    }
}

bool feed_can_see_prop(const Feed *feed, Tile from, const char *id) {
    const Prop *prop = table_get(&feed->props, TEXT_KEY(id));
    return prop && feed_watches(feed, from, prop->map);
}
