/* Whom an NPC sees, and the events that tell the game of it. */
#include "base/json.h"
#include "sim/events.h"
#include "sim/footing.h"
#include "sim/npc_mind.h"
#include "world/npc_limits.h"

bool npc_sees(const Sim *sim, const Actor *actor, const Actor *other, int32_t within) {
    return tile_distance(actor->tile, other->tile) <= within &&
           (!actor->npc->settings.reach.needs_sight || sim_can_see(sim, actor->tile, other->tile));
}

Actor *npc_nearest(Sim *sim, const Actor *actor, QuarryTest *test) {
    int32_t range = actor->npc->settings.sight_range;
    Actor *nearest = NULL;
    catalog_maps_in(sim->catalog, rect_within(actor->tile, range), &sim->nearby);
    ARRAY_EACH (map, &sim->nearby) {
        LIST_EACH (Actor, character, &sim->maps[*map].characters, in_map) {
            if (npc_sees(sim, actor, character, range) && (!test || test(sim, actor, character))) {
                nearest = character;
                range = tile_distance(actor->tile, character->tile) - 1;
            }
        }
    }
    return nearest;
}

static void add_npc_id(Buffer *data, const Actor *actor) {
    buffer_add_text(data, ",\"npc_id\":");
    buffer_add_quoted(data, actor->profile->id);
}

void npc_tell(Sim *sim, const char *type, Actor *actor, Actor *other) {
    Buffer *data = event_begin(sim, type, other);
    add_npc_id(data, actor);
    if (other->npc) {
        buffer_add_text(data, ",\"target_npc_id\":");
        buffer_add_quoted(data, other->profile->id);
    }
    if (actor->npc->settings.tells_own_tile)
        buffer_format(data, ",\"npc_tile_x\":%d,\"npc_tile_y\":%d", actor->tile.x, actor->tile.y);
    event_end(sim);
    actor->unsaved |= UNSAVED_ROW;
}

void npc_forget(Npc *npc) {
    ARRAY_EACH (noticed, &npc->noticed)
        profile_release(noticed->profile);
    ARRAY_FREE(&npc->noticed);
}

static bool is_chasing(const Npc *npc, const Actor *character) {
    return npc->state == NPC_CHASING && npc->quarry.kind == TARGET_CHARACTER &&
           strcmp(npc->quarry.id, character->profile->id) == 0;
}

static bool keeps_track(Sim *sim, const Actor *actor, NoticedCharacter *noticed) {
    const Actor *character = table_get(&sim->characters_by_no, VALUE_KEY(noticed->profile->character_no));
    if (!character || !character->present || character->hidden)
        return false;
    noticed->tile = character->tile;
    noticed->map = character->map;
    return npc_sees(sim, actor, character, actor->npc->settings.sight_range) ||
           is_chasing(actor->npc, character);
}

static void lose_track(Sim *sim, Actor *actor) {
    Npc *npc = actor->npc;
    size_t kept_count = 0;
    ARRAY_EACH (noticed, &npc->noticed) {
        if (keeps_track(sim, actor, noticed)) {
            npc->noticed.items[kept_count++] = *noticed;
            continue;
        }
        add_npc_id(event_begin_at(sim, "npc_lost", noticed->profile->id, noticed->map, noticed->tile), actor);
        event_end(sim);
        profile_release(noticed->profile);
    }
    npc->noticed.count = kept_count;
}

static bool is_unnoticed(Sim *sim, const Actor *actor, const Actor *character) {
    (void)sim;
    ARRAY_EACH (noticed, &actor->npc->noticed)
        if (noticed->profile->character_no == character->character_no)
            return false;
    return true;
}

void npc_notice(Sim *sim, Actor *actor) {
    Npc *npc = actor->npc;
    if (!npc->settings.notices) {
        npc_forget(npc);
        return;
    }
    lose_track(sim, actor);
    Actor *character;
    while (npc->noticed.count < NPC_MAX_NOTICED && (character = npc_nearest(sim, actor, is_unnoticed))) {
        *ARRAY_ADD(&npc->noticed) =
            (NoticedCharacter){profile_retain(character->profile), character->tile, character->map};
        npc_tell(sim, "npc_noticed", actor, character);
    }
}
