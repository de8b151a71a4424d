#include "feed/state.h"

#include <assert.h>

static Table *table_of_ids(Feed *feed, const Profile *profile) {
    return profile_is_npc(profile) ? &feed->npcs_by_id : &feed->characters_by_id;
}

/* Takes the profile, from which the tables borrow their keys. */
static void set_profile(Feed *feed, Occupant *occupant, Profile *profile) {
    Profile *old = occupant->visible.profile;
    if (profile) {
        table_put(table_of_ids(feed, profile), TEXT_KEY(profile->id), occupant);
        if (profile->character_no)
            table_put(&feed->characters_by_no, VALUE_KEY(profile->character_no), occupant);
    } else {
        table_remove(table_of_ids(feed, old), TEXT_KEY(old->id));
        table_remove(&feed->characters_by_no, VALUE_KEY(old->character_no));
    }
    occupant->visible.profile = profile;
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
}

Occupant *view_apply(Feed *feed, const CommittedTick *tick, const Change *change) {
    if (change->kind == CHANGE_LOCK)
        gates_set_locked(&feed->gates, gates_find(&feed->gates, tick->texts.data + change->text_at),
                         change->setting);
    if (!change_has_map(change))
        return NULL;
    feed->maps[change->map].revision = change->revision;
    if (change->record_id == NO_RECORD)
        return NULL;
    while (feed->occupants.count <= change->record_id)
        *ARRAY_ADD(&feed->occupants) = NULL;
    Occupant **slot = &feed->occupants.items[change->record_id];
    if (!*slot) {
        assert(change_has_profile(change));
        *slot = NEW(Occupant);
        (*slot)->viewer = table_get(&feed->viewers, VALUE_KEY(change->character_no));
    }
    Occupant *occupant = *slot;
    if (change_has_profile(change))
        set_profile(feed, occupant,
                    profile_read(change->character_no, tick->texts.data + change->profile_at));
    occupant->visible = visible_actor_of(change, occupant->visible.profile);
    if (change->kind == CHANGE_MOVED)
        note_move(feed, occupant, change);
    if (change->kind == CHANGE_ENTERED) {
        occupant->map = change->map;
        list_append(&feed->maps[change->map].occupants, &occupant->in_map);
    }
    return occupant;
}

void view_finish_change(Feed *feed, const Change *change) {
    if (change->kind == CHANGE_LEFT && change->other_map == NO_MAP)
        remove_occupant(feed, &feed->occupants.items[change->record_id]);
}

void view_apply_status(Feed *feed, const CommittedTick *tick, const CharacterStatus *status) {
    Occupant *occupant = table_get(&feed->characters_by_no, VALUE_KEY(status->character_no));
    if (!occupant)
        return;
    occupant->frozen = status->frozen;
    occupant->busy = status->busy;
    access_free(&occupant->access);
    for (uint32_t i = 0; i < status->access_count; i++) {
        const CommittedAccess *access = &tick->access.items[status->first_access + i];
        *ARRAY_ADD(&occupant->access) =
            (Access){text_copy(tick->texts.data + access->gate_at), access->allowed};
    }
}

void view_list(const Feed *feed, uint32_t map, VisibleActors *visible_actors) {
    visible_actors->count = 0;
    LIST_EACH (Occupant, occupant, &feed->maps[map].occupants, in_map)
        *ARRAY_ADD(visible_actors) = occupant->visible;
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

bool feed_find(const Feed *feed, int64_t character_no, CharacterState *state) {
    const Occupant *occupant = table_get(&feed->characters_by_no, VALUE_KEY(character_no));
    if (occupant)
        *state = (CharacterState){occupant->visible.profile, occupant->visible.tile, occupant->visible.facing,
                                  occupant->frozen,          occupant->busy,         &occupant->access};
    return occupant != NULL;
}

int64_t feed_character_no(const Feed *feed, const char *character_id) {
    const Occupant *occupant = table_get(&feed->characters_by_id, TEXT_KEY(character_id));
    return occupant ? occupant->visible.profile->character_no : 0;
}

bool feed_can_see(const Feed *feed, Tile from, bool is_npc, const char *id) {
    const Occupant *other = table_get(is_npc ? &feed->npcs_by_id : &feed->characters_by_id, TEXT_KEY(id));
    return other && rect_overlaps(feed->map_names.catalog->maps.items[other->map].rect,
                                  rect_within(from, feed->rules.view_distance));
}
