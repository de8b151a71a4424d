/* The view as one tick, from which another server's feed can start. */
#include "feed/state.h"

static Change *add_change(CommittedTick *tick, Change change, const char *text, const char *second_text) {
    if (text)
        change.text_at = buffer_keep_text(&tick->texts, text);
    if (second_text)
        buffer_keep_text(&tick->texts, second_text);
    change.restated = true;
    Change *added = ARRAY_ADD(&tick->changes);
    *added = change;
    return added;
}

static Change change_on(const Feed *feed, uint32_t map, ChangeKind kind) {
    return (Change){.kind = kind,
                    .record_id = NO_RECORD,
                    .map = map,
                    .other_map = NO_MAP,
                    .revision = map == NO_MAP ? 0 : feed->maps[map].revision};
}

static void restate_tiles(const Feed *feed, CommittedTick *tick, uint32_t map) {
    const Catalog *catalog = feed->map_names.catalog;
    ChangedTileList changes = {0};
    landscape_list_changes(feed->landscape, catalog->maps.items[map].rect, &changes);
    Change *change = add_change(tick, change_on(feed, map, CHANGE_TILES), NULL, NULL);
    change->first_run = (uint32_t)tick->tile_runs.count;
    change->run_count = 0;
    TileRun *run = NULL;
    TerrainId terrain = NO_TERRAIN;
    ARRAY_EACH (changed, &changes) {
        if (catalog_map_at(catalog, changed->tile) != map)
            continue;
        bool is_alike = run && changed->terrain == terrain;
        if (is_alike &&
            tile_equal(changed->tile, (Tile){run->first.x + (int32_t)run->length, run->first.y})) {
            run->length++;
            continue;
        }
        terrain = changed->terrain;
        size_t terrain_at =
            is_alike ? run->terrain_at
                     : buffer_keep_text(&tick->texts, landscape_terrain(feed->landscape, terrain).name);
        run = ARRAY_ADD(&tick->tile_runs);
        *run = (TileRun){changed->tile, 1, map, terrain_at};
        change->run_count++;
    }
    ARRAY_FREE(&changes);
}

static void restate_scenery(const Feed *feed, CommittedTick *tick, uint32_t map) {
    const Scenery *scenery = feed->maps[map].scenery;
    if (scenery->has_tiles)
        restate_tiles(feed, tick, map);
    LIST_EACH (Prop, prop, &scenery->props, in_map)
        add_change(tick, change_on(feed, map, CHANGE_PROP), prop->texts, change_second_text(prop->texts))
            ->tile = prop->tile;
}

static void restate_own_state(const Feed *feed, CommittedTick *tick, int64_t character_no,
                              const OwnState *own) {
    ARRAY_EACH (value, &own->values)
        add_change(tick, change_on(feed, NO_MAP, CHANGE_PRIVATE_STATE), value->key, value->value)
            ->character_no = character_no;
    ARRAY_EACH (result, &own->results) {
        Change *change =
            add_change(tick, change_on(feed, NO_MAP, CHANGE_ACTION_RESULT), result->payload, NULL);
        change->character_no = character_no;
        change->token_no = result->token_no;
        change->sequence = result->sequence;
        change->result_time = result->time;
    }
    if (own->access.count)
        *ARRAY_ADD(&tick->statuses) = (CharacterStatus){.character_no = character_no,
                                                        .first_access = (uint32_t)tick->access.count,
                                                        .access_count = (uint32_t)own->access.count};
    ARRAY_EACH (access, &own->access)
        *ARRAY_ADD(&tick->access) =
            (CommittedAccess){buffer_keep_text(&tick->texts, access->gate), access->allowed};
}

static void restate_occupant(const Feed *feed, CommittedTick *tick, const Occupant *occupant) {
    const VisibleActor *visible = &occupant->visible;
    Change *entry = add_change(tick, change_on(feed, occupant->map, CHANGE_ENTERED), NULL, NULL);
    entry->character_no = visible->profile->character_no;
    entry->profile_at = profile_write(visible->profile, &tick->texts);
    entry->record = visible->record;
    entry->record_id = visible->record_id;
    entry->tile = visible->tile;
    entry->facing = visible->facing;
    entry->npc_state = visible->npc_state;
    entry->hidden = visible->hidden;
    if (!occupant->own)
        return;
    if (occupant->ending)
        add_change(tick, occupant->ending->change, NULL, NULL)->record.tick = occupant->ending->tick;
    restate_own_state(feed, tick, visible->profile->character_no, occupant->own);
}

const CommittedTick *feed_restate(const Feed *feed) {
    const Catalog *catalog = feed->map_names.catalog;
    CommittedTick *tick = NEW(CommittedTick);
    tick->number = feed->tick;
    tick->time = feed->tick_time;
    if (feed->definitions)
        add_change(tick, change_on(feed, NO_MAP, CHANGE_DEFINITIONS), definitions_json(feed->definitions),
                   NULL);
    ARRAY_EACH (index, &feed->gates.locked)
        add_change(tick, change_on(feed, NO_MAP, CHANGE_LOCK), catalog->objects.items[*index].name, NULL)
            ->setting = true;
    for (uint32_t map = 0; map < catalog->maps.count; map++) {
        /* Nobody watches a new feed, so this message only sets the revision. */
        if (feed->maps[map].revision != feed->first_revision)
            add_change(tick, change_on(feed, map, CHANGE_MAP_MESSAGE), "null", NULL);
        if (feed->maps[map].scenery)
            restate_scenery(feed, tick, map);
        LIST_EACH (Occupant, occupant, &feed->maps[map].occupants, in_map)
            restate_occupant(feed, tick, occupant);
    }
    return tick;
}
