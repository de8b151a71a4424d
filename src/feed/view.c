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

static void free_own_state(OwnState *own) {
    if (!own)
        return;
    access_free(&own->access);
    private_values_free(&own->values);
    action_results_free(&own->results);
    free(own);
}

static void remove_occupant(Feed *feed, Occupant **slot) {
    assert(*slot); /* Only one that entered can leave. */
    set_profile(feed, *slot, NULL);
    link_remove(&(*slot)->in_map);
    free_own_state((*slot)->own);
    free((*slot)->ending);
    free(*slot);
    *slot = NULL;
}

static void note_move(const Feed *feed, Occupant *occupant, const Change *move, int64_t tick) {
    free(occupant->ending);
    occupant->ending = NULL;
    if (move->status == STATUS_STEPPING || move->teleported)
        return;
    occupant->ending = memory_copy(&(WalkEnding){*move, feed->serial, tick}, sizeof(WalkEnding));
}

void view_restore_ending(Feed *feed, const Change *move) {
    note_move(feed, feed->occupants.items[move->record_id], move, move->record.tick);
}

/* One who is absent has all of it stated again when it returns. */
static void apply_private(Feed *feed, const Change *change, const char *text) {
    Occupant *occupant = table_get(&feed->characters_by_no, VALUE_KEY(change->character_no));
    if (!occupant)
        return;
    if (change->kind == CHANGE_ACTION_RESULT) {
        action_results_add(&occupant->own->results, (ActionResult){change->token_no, change->sequence,
                                                                   change->result_time, (char *)text});
        return;
    }
    const char *value = change_second_text(text);
    private_values_set(&occupant->own->values, text, strcmp(value, "null") == 0 ? NULL : value);
}

static void apply_off_map(Feed *feed, const Change *change, const char *text) {
    if (change->kind == CHANGE_LOCK)
        gates_set_locked(&feed->gates, gates_find(&feed->gates, text), change->setting);
    else if (change->kind == CHANGE_DEFINITIONS)
        feed_set_definitions(feed, text);
    else if (change->kind == CHANGE_PRIVATE_STATE || change->kind == CHANGE_ACTION_RESULT)
        apply_private(feed, change, text);
}

Occupant *view_apply(Feed *feed, const CommittedTick *tick, const Change *change) {
    if (!change_has_map(change)) {
        apply_off_map(feed, change, tick->texts.data + change->text_at);
        return NULL;
    }
    feed->maps[change->map].revision = change->revision;
    if (change->record_id == NO_RECORD) {
        scenery_apply(feed, tick, change);
        return NULL;
    }
    while (feed->occupants.count <= change->record_id)
        *ARRAY_ADD(&feed->occupants) = NULL;
    Occupant **slot = &feed->occupants.items[change->record_id];
    if (!*slot) {
        assert(change_has_profile(change));
        *slot = NEW(Occupant);
        (*slot)->viewer = table_get(&feed->viewers, VALUE_KEY(change->character_no));
        if (change->character_no)
            (*slot)->own = memory_copy(&(OwnState){.action_sequence = SEQUENCE_NONE}, sizeof(OwnState));
    }
    Occupant *occupant = *slot;
    if (change_has_profile(change))
        set_profile(feed, occupant,
                    profile_read(change->character_no, tick->texts.data + change->profile_at));
    occupant->visible = visible_actor_of(change, occupant->visible.profile);
    if (change->kind == CHANGE_MOVED)
        note_move(feed, occupant, change, feed->tick);
    if (change->kind == CHANGE_ENTERED) {
        occupant->map = change->map;
        list_append(&feed->maps[change->map].occupants, &occupant->in_map);
    }
    return occupant;
}

void view_finish_change(Feed *feed, const Change *change) {
    if (change->kind == CHANGE_LEFT && change->other_map == NO_MAP && !change->stays)
        remove_occupant(feed, &feed->occupants.items[change->record_id]);
}

void view_apply_status(Feed *feed, const CommittedTick *tick, const CharacterStatus *status) {
    Occupant *occupant = table_get(&feed->characters_by_no, VALUE_KEY(status->character_no));
    if (!occupant)
        return;
    OwnState *own = occupant->own;
    own->frozen = status->frozen;
    own->busy = status->busy;
    own->muted_until = status->muted_until;
    own->sequence_token_no = status->sequence_token_no;
    own->last_sequence = status->last_sequence;
    own->action_sequence = status->action_sequence;
    access_free(&own->access);
    for (uint32_t i = 0; i < status->access_count; i++) {
        const CommittedAccess *access = &tick->access.items[status->first_access + i];
        *ARRAY_ADD(&own->access) = (Access){text_copy(tick->texts.data + access->gate_at), access->allowed};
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
    if (!occupant)
        return false;
    const OwnState *own = occupant->own;
    *state = (CharacterState){.profile = occupant->visible.profile,
                              .tile = occupant->visible.tile,
                              .facing = occupant->visible.facing,
                              .frozen = own->frozen,
                              .busy = own->busy,
                              .access = &own->access,
                              .muted_until = own->muted_until,
                              .sequence_token_no = own->sequence_token_no,
                              .last_sequence = own->last_sequence,
                              .action_sequence = own->action_sequence};
    return true;
}

int64_t feed_character_no(const Feed *feed, const char *character_id) {
    const Occupant *occupant = table_get(&feed->characters_by_id, TEXT_KEY(character_id));
    return occupant ? occupant->visible.profile->character_no : 0;
}

bool feed_can_see(const Feed *feed, Tile from, bool is_npc, const char *id) {
    const Occupant *other = table_get(is_npc ? &feed->npcs_by_id : &feed->characters_by_id, TEXT_KEY(id));
    return other && !other->visible.hidden && feed_watches(feed, from, other->map);
}

bool feed_can_see_tile(const Feed *feed, Tile from, Tile tile) {
    return feed_watches(feed, from, catalog_map_at(feed->map_names.catalog, tile));
}
