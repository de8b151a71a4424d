#include "import/solid_rules.h"

#include "import/names.h"
#include "import/solid_hint.h"

#include <stdio.h>

#define UNUSED "looks like collision data and is not used"

static const char *const usual_properties[] = {"collides", "collide", "collision", "collidable",
                                               "solid",    "isSolid", "blocked",   "ge_collide"};

struct SolidRules {
    Importer *importer;
    bool is_guessing, walls_count, has_seen_walls;
    const char *const *properties;
    size_t property_count;
    /* These keep their keys in order of arrival. */
    json_t *layers_seen, *values_seen, *warnings;
    json_t *properties_seen; /* To each one's SolidHint. */
};

SolidRules *solid_rules_new(Importer *importer, bool walls_count) {
    const ImportOptions *options = importer->options;
    if (options->solid_properties.count > MAX_SOLID_PROPERTIES) {
        error_set(importer->error, "--solid-property may be given at most %d times", MAX_SOLID_PROPERTIES);
        return NULL;
    }
    bool guess = !options->solid_layers.count && !options->solid_properties.count &&
                 !options->solid_values.count && !options->solid_shapes;
    SolidRules *rules = NEW(SolidRules);
    *rules =
        (SolidRules){importer,
                     guess,
                     walls_count,
                     .properties = guess ? usual_properties : options->solid_properties.items,
                     .property_count = guess ? COUNT_OF(usual_properties) : options->solid_properties.count,
                     .layers_seen = json_object(),
                     .values_seen = json_object(),
                     .warnings = json_object(),
                     .properties_seen = json_object()};
    return rules;
}

void solid_rules_free(SolidRules *rules) {
    if (!rules)
        return;
    json_decref(rules->layers_seen);
    json_decref(rules->values_seen);
    json_decref(rules->warnings);
    json_decref(rules->properties_seen);
    free(rules);
}

static bool uses_shapes(const SolidRules *rules) {
    return rules->is_guessing || rules->importer->options->solid_shapes;
}

bool solid_rules_need_tilesets(const SolidRules *rules) {
    return rules->property_count || uses_shapes(rules);
}

const char *solid_rules_property(const SolidRules *rules, int verdict) {
    return (size_t)verdict <= rules->property_count ? rules->properties[verdict - 1] : NULL;
}

bool solid_rules_would_take_walls(const SolidRules *rules) {
    return rules->is_guessing && rules->has_seen_walls && !rules->walls_count;
}

/* Takes the text. Each warning is given once. */
static void remember(SolidRules *rules, char *warning) {
    json_object_set_new_nocheck(rules->warnings, warning, json_true());
    free(warning);
}

static bool guess_takes(SolidRules *rules, SolidHint hint) {
    rules->has_seen_walls |= hint == HINT_WALL;
    return rules->is_guessing && (hint == HINT_SOLID || (hint == HINT_WALL && rules->walls_count));
}

/* Whether "NAME" or "NAME=VALUE" is about this property. wanted is then VALUE, or NULL. */
static bool rule_names(const char *rule, const char *name, const char **wanted) {
    *wanted = NULL;
    if (name_equal(name, rule))
        return true;
    const char *equals = strchr(rule, '=');
    if (!equals)
        return false;
    char *key = memory_copy(rule, (size_t)(equals - rule));
    bool same = name_equal(name, key);
    free(key);
    *wanted = equals + 1;
    return same;
}

static bool is_blank(const json_t *value) {
    return json_is_string(value) && !json_string_length(value);
}

static int judge_property(const SolidRules *rules, const char *name, const json_t *value) {
    int verdict = VERDICT_NONE;
    for (size_t i = 0; i < rules->property_count; i++) {
        const char *wanted;
        if (!rule_names(rules->properties[i], name, &wanted))
            continue;
        bool flag = false;
        if (wanted) {
            char *text = value_text(value);
            flag = name_equal(text, wanted);
            free(text);
        } else if (value_flag(value, &flag)) {
            verdict = VERDICT_OPEN;
        } else {
            /* A property that the user named needs no value. One that we guessed at may be an unset text. */
            flag = !rules->is_guessing && is_blank(value);
        }
        if (flag)
            return (int)i + 1;
    }
    return verdict;
}

static void notice_unused_property(SolidRules *rules, const char *name, const json_t *value, SolidHint hint) {
    bool flag = true, is_flag = value_flag(value, &flag);
    if (hint == HINT_PASSABLE ? flag : hint < HINT_MAYBE_SOLID || !flag)
        return;
    if (name_ends_with(name, "left|right|up|down|top|bottom|north|south|east|west")) {
        remember(rules, text_format("property \"%.100s\" marks a one-sided wall, and those are not read; "
                                    "--solid-property \"%.100s\" would close the whole tile",
                                    name, name));
    } else if (json_is_object(value) || json_is_array(value)) {
        remember(rules, text_format("property \"%.100s\" " UNUSED ", as it holds several values", name));
    } else {
        char *text = value_text(value);
        bool needs_value = is_flag ? !flag : !is_blank(value);
        remember(rules, text_format("property \"%.100s\" " UNUSED
                                    "; --solid-property \"%.100s%s%.100s\" would use it",
                                    name, name, needs_value ? "=" : "", needs_value ? text : ""));
        free(text);
    }
}

int solid_rules_judge_properties(SolidRules *rules, const json_t *properties) {
    int verdict = VERDICT_NONE;
    const char *name;
    const json_t *value;
    json_object_foreach ((json_t *)properties, name, value) {
        if (!json_object_get(rules->properties_seen, name))
            json_object_set_new(rules->properties_seen, name, json_integer(solid_hint_of(name)));
        int own = judge_property(rules, name, value);
        if (own == VERDICT_NONE)
            notice_unused_property(
                rules, name, value,
                (SolidHint)json_integer_value(json_object_get(rules->properties_seen, name)));
        else if (verdict <= VERDICT_NONE)
            verdict = own;
    }
    return verdict;
}

/* By its name, or else by its class. */
static SolidHint hint_of_layer(const Layer *layer) {
    SolidHint hint = solid_hint_of(layer->name);
    return hint == HINT_NONE ? solid_hint_of(node_text(layer->node, "class")) : hint;
}

static void notice_unused_layer(SolidRules *rules, const Layer *layer) {
    if (hint_of_layer(layer) >= HINT_MAYBE_SOLID && !rules->importer->options->solid_values.count)
        remember(rules, text_format("layer \"%.100s\" " UNUSED "; --solid-layer \"%.100s\" would use it",
                                    layer->name, layer->name));
}

bool solid_rules_judge_art_layer(SolidRules *rules, const Layer *layer, bool is_derived) {
    json_object_set_new(rules->layers_seen, layer->name, json_true());
    bool is_solid = name_list_has(&rules->importer->options->solid_layers, layer->name);
    if (!is_solid && !is_derived && !layer->is_ignored)
        notice_unused_layer(rules, layer);
    return is_solid && !layer->is_ignored;
}

bool solid_rules_judge_layer(SolidRules *rules, const Layer *layer) {
    json_object_set_new(rules->layers_seen, layer->name, json_true());
    if (layer->is_ignored)
        return false;
    if (layer->kind == LAYER_IMAGE) {
        if (hint_of_layer(layer) == HINT_SOLID)
            remember(rules, text_format("layer \"%.100s\" " UNUSED ", as it is an image", layer->name));
        return false;
    }
    bool is_solid = false, is_negated_below = false;
    for (const Layer *part = layer; part; part = part->group) {
        SolidHint hint = hint_of_layer(part);
        is_negated_below |= hint == HINT_NEGATED;
        is_solid |= solid_rules_judge_properties(rules, part->properties) > VERDICT_NONE ||
                    name_list_has(&rules->importer->options->solid_layers, part->name) ||
                    (!is_negated_below && guess_takes(rules, hint));
    }
    if (!is_solid)
        notice_unused_layer(rules, layer);
    return is_solid;
}

bool solid_rules_judge_object(SolidRules *rules, const Layer *layer, const char *name, const char *type) {
    const char *word = *type ? type : name;
    if (rules->is_guessing && name_is(type, "collision|collider"))
        return true;
    /* A designer names things freely, so only the bare word counts here: "Great Wall" is a place. */
    bool is_wall = name_is(name, "wall|walls") || name_is(type, "wall|walls");
    if (is_wall && guess_takes(rules, HINT_WALL))
        return true;
    if (is_wall || solid_hint_of(word) == HINT_SOLID)
        remember(rules, text_format("object \"%.100s\" of layer \"%.100s\" " UNUSED
                                    "; --solid-layer \"%.100s\" would use all of that layer",
                                    is_wall ? "wall" : word, layer->name, layer->name));
    return false;
}

bool solid_rules_judge_tile_shapes(SolidRules *rules, bool has_area, bool has_lines) {
    if (has_area && !uses_shapes(rules))
        remember(rules,
                 text_copy("tiles have collision shapes that are not used; --solid-shapes would use them"));
    if (has_lines && !has_area && uses_shapes(rules))
        remember(rules, text_copy("some tiles have only lines as collision shapes, and stay open; give those "
                                  "tiles a shape with an area, or a solid property"));
    return has_area && uses_shapes(rules);
}

bool solid_rules_judge_value(SolidRules *rules, bool in_solid_layer, int32_t number, const char *name,
                             const char *group) {
    char digits[16];
    snprintf(digits, sizeof digits, "%d", number);
    const char *const spellings[] = {name, group, digits};
    bool is_chosen = false;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (!*spellings[i])
            continue;
        json_object_set_new(rules->values_seen, spellings[i], json_true());
        is_chosen |= name_list_has(&rules->importer->options->solid_values, spellings[i]);
    }
    SolidHint hint = solid_hint_of(name) == HINT_NONE ? solid_hint_of(group) : solid_hint_of(name);
    if (is_chosen || guess_takes(rules, hint) ||
        (in_solid_layer && !(rules->is_guessing && hint == HINT_NEGATED)))
        return true;
    if (hint >= HINT_MAYBE_SOLID)
        remember(rules, text_format("value \"%.100s\" " UNUSED "; --solid-value \"%.100s\" would use it",
                                    *name ? name : digits, *name ? name : digits));
    return false;
}

static void list_seen(const SolidRules *rules, const char *what, json_t *seen) {
    enum { MAX_LIST_BYTES = 700 };
    Buffer list = {0};
    const char *name;
    const json_t *value;
    json_object_foreach (seen, name, value) {
        if (list.size > MAX_LIST_BYTES) {
            buffer_add_text(&list, " and more");
            break;
        }
        buffer_format(&list, "%s\"%.100s\"", list.size ? ", " : "", name);
    }
    importer_warn(rules->importer, "%s seen: %s", what, list.size ? buffer_text(&list) : "none");
    buffer_free(&list);
}

static bool was_seen(json_t *seen, const char *rule) {
    const char *name, *wanted;
    const json_t *value;
    json_object_foreach (seen, name, value)
        if (rule_names(rule, name, &wanted))
            return true;
    return false;
}

static size_t warn_of_unseen(const SolidRules *rules, const char *flag, const NameList *chosen,
                             json_t *seen) {
    size_t unseen = 0;
    ARRAY_EACH (name, chosen) {
        if (was_seen(seen, *name))
            continue;
        importer_warn(rules->importer, "--%s \"%s\" names no %s of the map", flag, *name,
                      strchr(flag, '-') + 1);
        unseen++;
    }
    return unseen;
}

void solid_rules_warn(const SolidRules *rules, bool found_nothing) {
    enum { MAX_UNUSED = 20 }; /* Leaves room in the summary for other warnings. */
    Importer *importer = rules->importer;
    const ImportOptions *options = importer->options;
    size_t misses = warn_of_unseen(rules, "solid-layer", &options->solid_layers, rules->layers_seen);
    misses += warn_of_unseen(rules, "solid-property", &options->solid_properties, rules->properties_seen);
    misses += warn_of_unseen(rules, "solid-value", &options->solid_values, rules->values_seen);
    misses += warn_of_unseen(rules, "ignore-layer", &options->ignored_layers, rules->layers_seen);
    bool has_values = json_object_size(rules->values_seen);
    if (found_nothing)
        importer_warn(importer,
                      "no rule found a solid tile; say what is solid with --solid-layer or --solid-%s",
                      has_values ? "value" : "property");
    if (found_nothing || misses) {
        list_seen(rules, "layers", rules->layers_seen);
        list_seen(rules, "properties", rules->properties_seen);
        if (has_values)
            list_seen(rules, "values", rules->values_seen);
    }
    size_t count = 0;
    const char *warning;
    const json_t *value;
    json_object_foreach (rules->warnings, warning, value)
        if (count++ < MAX_UNUSED)
            importer_warn(importer, "%s", warning);
    if (count > MAX_UNUSED)
        importer_warn(importer, "%zu more names look like collision data and are not used",
                      count - MAX_UNUSED);
}
