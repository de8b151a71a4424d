#include "import/solid_hint.h"

#include "import/names.h"
#include "world/catalog.h"

#include <ctype.h>

static bool text_before_ends_with(const char *name, const char *at, const char *words) {
    char *before = memory_copy(name, (size_t)(at - name));
    bool found = name_ends_with(before, words);
    free(before);
    return found;
}

/* As in "no collision", "nonblocking" and "Solid_off". */
static bool is_negated(const char *name, const char *word) {
    return text_before_ends_with(name, word, "no|non|not|un|never|without|dont|don't|ignore|disable") ||
           name_ends_with(word, "off|free|none|false|disabled|collisionless");
}

static SolidHint hint_of_clean(const char *name) {
    static const struct {
        const char *part;
        SolidHint hint;
    } parts[] = {
        {"collision", HINT_SOLID},     {"collid", HINT_SOLID},        {"blocking", HINT_SOLID},
        {"obstacle", HINT_SOLID},      {"impassable", HINT_SOLID},    {"solid", HINT_SOLID},
        {"walkable", HINT_PASSABLE},   {"passable", HINT_PASSABLE},   {"colis", HINT_MAYBE_SOLID},
        {"block", HINT_MAYBE_SOLID},   {"barrier", HINT_MAYBE_SOLID}, {"hitbox", HINT_MAYBE_SOLID},
        {"boundar", HINT_MAYBE_SOLID}, {"nowalk", HINT_MAYBE_SOLID},  {"wall", HINT_MAYBE_SOLID},
    };
    if (name_is(name, "blocked"))
        return HINT_SOLID;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *word = strcasestr(name, parts[i].part);
        if (!word || (strcmp(parts[i].part, "solid") == 0 && strcasestr(name, "consolid")))
            continue;
        if (parts[i].hint == HINT_PASSABLE)
            return is_negated(name, word) ? HINT_MAYBE_SOLID : HINT_PASSABLE;
        if (is_negated(name, word))
            return HINT_NEGATED;
        return parts[i].hint == HINT_MAYBE_SOLID && name_ends_with(name, "wall|walls") ? HINT_WALL
                                                                                       : parts[i].hint;
    }
    return HINT_NONE;
}

SolidHint solid_hint_of(const char *name) {
    size_t length = strnlen(name, NAME_MAX_BYTES);
    while (length && isdigit((unsigned char)name[length - 1]))
        length--;
    char *clean = memory_copy(name, length);
    SolidHint hint = hint_of_clean(clean);
    free(clean);
    return hint;
}
