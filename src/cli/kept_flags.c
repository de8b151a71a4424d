#include "cli/kept_flags.h"

#include "cli/import_flags.h"

enum { MAX_VALUE_BYTES = 1000 };

static bool is_of_kind(const Flag *flag, const char *kind) {
    return strncmp(flag->name, kind, strlen(kind)) == 0 && flag->name[strlen(kind)] == '-';
}

/* NULL if the options leave the flag at its default. */
static json_t *value_in(const ImportOptions *options, const Flag *flag) {
    const void *field = (const char *)options + flag->offset;
    if (flag->kind == FLAG_SWITCH)
        return *(const bool *)field ? json_true() : NULL;
    const NameList *list = field;
    json_t *values = list->count ? json_array() : NULL;
    ARRAY_EACH (value, list) {
        char *clean = name_clean(*value, MAX_VALUE_BYTES);
        json_array_append_new(values, json_string(clean));
        free(clean);
    }
    return values;
}

static void set_value(ImportOptions *options, const Flag *flag, const json_t *value) {
    void *field = (char *)options + flag->offset;
    if (flag->kind == FLAG_SWITCH) {
        *(bool *)field = json_is_true(value);
        return;
    }
    NameList *list = field;
    *list = (NameList){0};
    for (size_t i = 0; i < json_array_size(value); i++)
        if (json_is_string(json_array_get(value, i)))
            *ARRAY_ADD(list) = json_string_value(json_array_get(value, i));
}

/* As it would be typed, leaving out what `except` has too. */
static void spell(Buffer *text, const Flag *flag, const json_t *value, const json_t *except) {
    if (json_is_true(value) && !json_is_true(except))
        buffer_format(text, " --%s", flag->name);
    for (size_t i = 0; i < json_array_size(value); i++) {
        const json_t *item = json_array_get(value, i);
        bool is_left_out = !json_is_string(item);
        for (size_t j = 0; j < json_array_size(except); j++)
            is_left_out |= json_equal(item, json_array_get(except, j));
        if (!is_left_out)
            buffer_format(text, " --%s \"%s\"", flag->name, json_string_value(item));
    }
}

static bool is_replaced(const char *kind, const Arguments *arguments, const TextList *forgotten) {
    bool replaced = false;
    ARRAY_EACH (word, forgotten)
        replaced |= strcmp(*word, kind) == 0;
    for (const Flag *flag = import_flags; flag->name; flag++)
        replaced |= is_of_kind(flag, kind) && arguments_have(arguments, flag);
    return replaced;
}

static void join_kind(KeptFlags *kept, const char *kind, bool replaced, const json_t *stored) {
    Buffer earlier = {0};
    for (const Flag *flag = import_flags; flag->name; flag++) {
        if (!is_of_kind(flag, kind))
            continue;
        json_t *before = json_object_get(stored, flag->name),
               *now = replaced ? value_in(&kept->options, flag) : json_incref(before);
        spell(&earlier, flag, before, replaced ? now : NULL);
        set_value(&kept->options, flag, now);
        if (now)
            json_object_set_new(kept->flags, flag->name, now);
    }
    if (earlier.size && replaced)
        buffer_format(&kept->notes, "dropped from the last import:%s\n", buffer_text(&earlier));
    else if (earlier.size)
        buffer_format(&kept->notes, "kept from the last import:%s (--forget %s drops that)\n",
                      buffer_text(&earlier), kind);
    buffer_free(&earlier);
}

KeptFlags kept_flags_join(const ImportOptions *given, const Arguments *arguments, const TextList *forgotten,
                          const json_t *stored) {
    KeptFlags kept = {*given, .flags = json_object()};
    char kinds[] = KEPT_FLAG_KINDS, *rest = kinds;
    for (const char *kind; (kind = strsep(&rest, "|"));)
        join_kind(&kept, kind, is_replaced(kind, arguments, forgotten), stored);
    return kept;
}

void kept_flags_free(KeptFlags *kept) {
    import_flags_free(&kept->options); /* Every list is of a kept kind, so each is a copy. */
    json_decref(kept->flags);
    buffer_free(&kept->notes);
}
