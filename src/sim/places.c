#include "sim/places.h"

#include "base/json.h"
#include "sim/actor.h"
#include "sim/character.h"
#include "sim/errand.h"
#include "sim/events.h"

static void note_areas(Sim *sim, Actor *actor, const char *type, const Tile *inside, const Tile *outside) {
    if (!inside)
        return;
    catalog_objects_at(sim->catalog, *inside, &sim->nearby);
    ARRAY_EACH (index, &sim->nearby) {
        const MapObject *object = &sim->catalog->objects.items[*index];
        if (object->kind == OBJECT_AREA && !(outside && object_covers(object, *outside)))
            event_add(sim, type, actor, "area", object->name);
    }
}

void places_note_areas(Sim *sim, Actor *actor, const Tile *from, const Tile *to) {
    note_areas(sim, actor, "area_left", from, to);
    note_areas(sim, actor, "area_entered", to, from);
}

void places_depart(Sim *sim, Actor *actor, const char *world, json_t *arguments) {
    json_object_set_new(arguments, "present", json_boolean(actor->present));
    errand_drop(sim, actor);
    actor->held = actor->tapped = (Direction){0};
    places_note_areas(sim, actor, &actor->tile, NULL);
    character_add_step(sim, actor, STEP_DEPARTED, actor->tile, false);
    character_leave(sim, actor);
    change_set_text(sim, actor_announce(sim, actor, CHANGE_WORLD_CHANGED), world);
    actor->departed = true;

    Buffer text = {0};
    buffer_add_json(&text, arguments);
    json_decref(arguments);
    *ARRAY_ADD(&sim->tick->transfers) = (Transfer){actor->character_no, text_copy(world), buffer_take(&text)};
}

static bool find_landing(const Sim *sim, const json_t *settings, Tile *landing) {
    const char *target = json_text_field(settings, "target");
    const MapObject *object = target ? catalog_find_object(sim->catalog, target) : NULL;
    *landing = object
                   ? (Tile){object->rect.x + object->rect.width / 2, object->rect.y + object->rect.height / 2}
                   : (Tile){(int32_t)json_whole_field(settings, "tile_x", sim->catalog->spawn.x),
                            (int32_t)json_whole_field(settings, "tile_y", sim->catalog->spawn.y)};
    return object || !target || json_object_get(settings, "tile_x");
}

static void pass_through(Sim *sim, Actor *actor, const MapObject *portal) {
    json_t *settings = json_loads(portal->settings, 0, NULL);
    const char *world = json_text_field(settings, "world");
    bool stays = !world || strcmp(world, sim->rules.world) == 0;
    Tile landing;
    if (stays ? find_landing(sim, settings, &landing) : table_get(&sim->worlds, TEXT_KEY(world)) != NULL) {
        Buffer *data = event_begin(sim, "portal_used", actor);
        buffer_add_text(data, ",\"portal\":");
        buffer_add_quoted(data, portal->name);
        buffer_add_text(data, ",\"to_world\":");
        buffer_add_quoted(data, stays ? sim->rules.world : world);
        event_end(sim);
        /* In free motion a walk ends at the tile's centre, which it now never gets to. */
        if (actor->errand.kind == ERRAND_WALK && tile_equal(actor->tile, actor->errand.requested))
            errand_end(sim, actor, STATUS_REACHED, REASON_NONE);
        if (stays)
            actor_teleport(sim, actor, landing);
        else
            places_depart(sim, actor, world, json_incref(settings));
    }
    json_decref(settings);
}

/* Only a step from outside enters a portal, so two that point at each other cannot loop. */
void places_use_portal(Sim *sim, Actor *actor, Tile previous) {
    if (actor->npc)
        return;
    catalog_objects_at(sim->catalog, actor->tile, &sim->nearby);
    ARRAY_EACH (index, &sim->nearby) {
        const MapObject *object = &sim->catalog->objects.items[*index];
        if (object->kind == OBJECT_PORTAL && !object_covers(object, previous)) {
            pass_through(sim, actor, object);
            return;
        }
    }
}
