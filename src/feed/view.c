#include "feed/state.h"

#include <assert.h>

static Table *table_of_ids(Feed *feed, const Profile *profile) {
    return profile_is_npc(profile) ? &feed->npcs_by_id : &feed->characters_by_id;
}

/* The tables borrow their keys from the profile. */
static void set_profile(Feed *feed, Occupant *occupant, Profile *profile) {
    Profile *old = occupant->sighting.profile;
    if (profile) {
        table_put(table_of_ids(feed, profile), TEXT_KEY(profile->id), occupant);
        if (profile->character_no)
            table_put(&feed->characters_by_no, VALUE_KEY(profile->character_no), occupant);
    } else {
        table_remove(table_of_ids(feed, old), TEXT_KEY(old->id));
        table_remove(&feed->characters_by_no, VALUE_KEY(old->character_no));
    }
    occupant->sighting.profile = profile_retain(profile);
    profile_release(old);
}

static void remove_occupant(Feed *feed, Occupant **slot) {
    assert(*slot); /* Only one that entered can leave. */
    set_profile(feed, *slot, NULL);
    link_remove(&(*slot)->in_map);
    access_free(&(*slot)->access);
    free((*slot)->ending);
    free(*slot);
    *slot = NULL;
}

static void note_move(const Feed *feed, Occupant *occupant, const Change *move) {
    free(occupant->ending);
    occupant->ending = NULL;
    if (move->status == STATUS_STEPPING || move->teleported)
        return;
    occupant->ending = memory_copy(&(Ending){*move, feed->serial, feed->tick}, sizeof(Ending));
    occupant->ending->change.profile = NULL;
}

Occupant *view_apply(Feed *feed, const Change *change) {
    if (change->kind == CHANGE_LOCK)
        gates_set_locked(&feed->gates, gates_find(&feed->gates, change->text), change->setting);
    if (!change_has_map(change))
        return NULL;
    feed->maps[change->map].revision = change->revision;
    if (!change->profile)
        return NULL;
    while (feed->occupants.count <= change->record_id)
        *ARRAY_ADD(&feed->occupants) = NULL;
    Occupant **slot = &feed->occupants.items[change->record_id];
    if (change->kind == CHANGE_LEFT && change->other_map == NO_MAP) {
        remove_occupant(feed, slot);
        return NULL;
    }
    if (!*slot) {
        *slot = NEW(Occupant);
        (*slot)->viewer = table_get(&feed->viewers, VALUE_KEY(change->profile->character_no));
    }
    Occupant *occupant = *slot;
    if (occupant->sighting.profile != change->profile)
        set_profile(feed, occupant, change->profile);
    occupant->sighting = sighting_of(change);
    if (change->kind == CHANGE_MOVED)
        note_move(feed, occupant, change);
    if (change->kind == CHANGE_ENTERED) {
        occupant->map = change->map;
        list_append(&feed->maps[change->map].occupants, &occupant->in_map);
    }
    return occupant;
}

void view_apply_row(Feed *feed, CharacterRow *row) {
    Occupant *occupant = table_get(&feed->characters_by_no, VALUE_KEY(row->profile->character_no));
    if (!occupant)
        return;
    occupant->frozen = row->frozen;
    occupant->busy = row->busy;
    access_free(&occupant->access);
    occupant->access = row->access;
    row->access = (AccessList){0};
}

void view_list(const Feed *feed, uint32_t map, Sightings *sightings) {
    sightings->count = 0;
    LIST_EACH (Occupant, occupant, &feed->maps[map].occupants, in_map)
        *ARRAY_ADD(sightings) = occupant->sighting;
}

void view_free(Feed *feed) {
    ARRAY_EACH (slot, &feed->occupants)
        if (*slot)
            remove_occupant(feed, slot);
    ARRAY_FREE(&feed->occupants);
    ARRAY_FREE(&feed->gates.locked);
    table_free(&feed->characters_by_no);
    table_free(&feed->characters_by_id);
    table_free(&feed->npcs_by_id);
}

bool feed_find(const Feed *feed, int64_t character_no, Standing *standing) {
    const Occupant *occupant = table_get(&feed->characters_by_no, VALUE_KEY(character_no));
    if (occupant)
        *standing = (Standing){occupant->sighting.profile, occupant->sighting.tile, occupant->sighting.facing,
                               occupant->frozen,           occupant->busy,          &occupant->access};
    return occupant != NULL;
}

int64_t feed_character_no(const Feed *feed, const char *character_id) {
    const Occupant *occupant = table_get(&feed->characters_by_id, TEXT_KEY(character_id));
    return occupant ? occupant->sighting.profile->character_no : 0;
}

bool feed_can_see(const Feed *feed, Tile from, bool is_npc, const char *id) {
    const Occupant *other = table_get(is_npc ? &feed->npcs_by_id : &feed->characters_by_id, TEXT_KEY(id));
    return other && rect_overlaps(feed->atlas.catalog->maps.items[other->map].rect,
                                  rect_within(from, feed->rules.view_distance));
}
