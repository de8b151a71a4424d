#include "sim/props.h"

#include "base/json.h"
#include "sim/actor.h"
#include "sim/events.h"

typedef struct {
    Link on_tile; /* Only if it triggers. */
    Tile tile;
    uint32_t map;
    char id[];
} Prop;

typedef struct {
    Tile tile;
    Link props;
} TriggerTile;

static void add_trigger(Props *props, Prop *prop) {
    TriggerTile *triggers = table_get(&props->triggers_by_tile, VALUE_KEY(prop->tile));
    if (!triggers) {
        triggers = NEW(TriggerTile);
        triggers->tile = prop->tile;
        table_put(&props->triggers_by_tile, VALUE_KEY(triggers->tile), triggers);
    }
    list_append(&triggers->props, &prop->on_tile);
}

static void remove_trigger(Props *props, Prop *prop) {
    TriggerTile *triggers = table_get(&props->triggers_by_tile, VALUE_KEY(prop->tile));
    link_remove(&prop->on_tile);
    if (!list_is_empty(&triggers->props))
        return;
    table_remove(&props->triggers_by_tile, VALUE_KEY(prop->tile));
    free(triggers);
}

static void announce(Sim *sim, const Prop *prop, ChangeKind kind) {
    Change *change = sim_announce(sim, kind, prop->map);
    change->tile = change->previous = prop->tile;
    change_set_text(sim, change, prop->id);
    sim->wants_commit = true;
}

static void forget(Props *props, Prop *prop) {
    if (link_is_listed(&prop->on_tile))
        remove_trigger(props, prop);
    table_remove(&props->by_id, TEXT_KEY(prop->id));
    free(prop);
}

void props_remove(Sim *sim, const char *id) {
    Prop *prop = table_get(&sim->props.by_id, TEXT_KEY(id));
    if (!prop)
        return;
    announce(sim, prop, CHANGE_PROP_REMOVED);
    forget(&sim->props, prop);
}

void sim_set_prop(Sim *sim, const char *id, Tile tile, const char *type, const char *metadata,
                  bool triggers) {
    uint32_t map = catalog_map_at(sim->catalog, tile);
    Prop *prop = table_get(&sim->props.by_id, TEXT_KEY(id));
    if (prop && prop->map != map) /* Its old map's watchers may not watch the new one. */
        announce(sim, prop, CHANGE_PROP_REMOVED);
    if (prop)
        forget(&sim->props, prop);
    if (map == NO_MAP)
        return;
    size_t id_size = strlen(id) + 1;
    prop = memory_zeroed(1, sizeof(Prop) + id_size);
    prop->tile = tile;
    prop->map = map;
    memcpy(prop->id, id, id_size);
    table_put(&sim->props.by_id, TEXT_KEY(prop->id), prop);
    if (triggers)
        add_trigger(&sim->props, prop);

    Buffer *texts = &sim->tick->texts;
    announce(sim, prop, CHANGE_PROP);
    buffer_add_text(texts, "\"prop_id\":");
    buffer_add_quoted(texts, id);
    buffer_add_text(texts, ",\"type\":");
    buffer_add_quoted(texts, type);
    buffer_add_text(texts, ",\"metadata\":");
    buffer_keep_text(texts, metadata ? metadata : "{}");
}

const Tile *props_find_tile(const Sim *sim, const char *id) {
    const Prop *prop = table_get(&sim->props.by_id, TEXT_KEY(id));
    return prop ? &prop->tile : NULL;
}

void props_note_step(Sim *sim, Actor *actor) {
    const TriggerTile *triggers = table_get(&sim->props.triggers_by_tile, VALUE_KEY(actor->tile));
    if (!triggers)
        return;
    LIST_EACH (Prop, prop, &triggers->props, on_tile)
        event_add(sim, "prop_entered", actor, "prop_id", prop->id);
}

static void free_with_values(Table *table) {
    void *value;
    for (size_t position = 0; (value = table_next(table, &position));)
        free(value);
    table_free(table);
}

void props_free(Props *props) {
    free_with_values(&props->by_id);
    free_with_values(&props->triggers_by_tile);
}
