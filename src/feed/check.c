/* What the feed takes for granted of its own server's ticks, it checks of another's. */
#include "feed/state.h"

static bool is_map(const Feed *feed, uint32_t map) {
    return map < feed->map_names.catalog->maps.count;
}

static bool runs_fit(const Feed *feed, const CommittedTick *tick, const Change *change) {
    Rect rect = feed->map_names.catalog->maps.items[change->map].rect;
    for (uint32_t i = 0; i < change->run_count; i++) {
        const TileRun *run = &tick->tile_runs.items[change->first_run + i];
        if (!rect_contains(rect, run->first) ||
            !rect_contains(rect, (Tile){run->first.x + (int32_t)run->length - 1, run->first.y}))
            return false;
    }
    return true;
}

static bool fits_occupant(const Feed *feed, const CommittedTick *tick, const Change *change) {
    const Occupant *occupant =
        change->record_id < feed->occupants.count ? feed->occupants.items[change->record_id] : NULL;
    const char *id = change_has_profile(change) ? tick->texts.data + change->profile_at : NULL;
    if (occupant)
        return occupant->visible.profile->character_no == change->character_no &&
               (!id || strcmp(id, occupant->visible.profile->id) == 0);
    return id && change->kind == CHANGE_ENTERED &&
           !table_get(change->character_no ? &feed->characters_by_id : &feed->npcs_by_id, TEXT_KEY(id)) &&
           !table_get(&feed->characters_by_no, VALUE_KEY(change->character_no));
}

bool change_fits(const Feed *feed, const CommittedTick *tick, const Change *change) {
    if (!change_has_map(change))
        return change->kind != CHANGE_LOCK || gates_find(&feed->gates, tick->texts.data + change->text_at);
    bool needs_other_map = change->kind == CHANGE_MOVED || change->other_map != NO_MAP;
    if (!is_map(feed, change->map) || (needs_other_map && !is_map(feed, change->other_map)))
        return false;
    if (change->kind <= CHANGE_RECORD || change->kind == CHANGE_CHAT)
        return change->record_id != NO_RECORD && fits_occupant(feed, tick, change);
    return change->record_id == NO_RECORD && !change->character_no &&
           (change->kind != CHANGE_TILES || runs_fit(feed, tick, change));
}
