#include "import/names.h"

#include "base/buffer.h"
#include "world/catalog.h"

#include <ctype.h>

/* The length of the UTF-8 character at text, or 0 if there is none. */
static size_t character_length(const char *text) {
    unsigned char first = (unsigned char)*text;
    if (first < 0x80)
        return 1;
    size_t length = strnlen(text, first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4);
    json_t *valid = json_stringn(text, length);
    bool is_valid = valid != NULL;
    json_decref(valid);
    return is_valid ? length : 0;
}

static bool is_control(const char *text) {
    const unsigned char *bytes = (const unsigned char *)text;
    return bytes[0] < ' ' || bytes[0] == 0x7F || (bytes[0] == 0xC2 && bytes[1] < 0xA0);
}

char *name_clean(const char *text, size_t max_bytes) {
    Buffer name = {0};
    while (*text) {
        size_t length = character_length(text), step = length ? length : 1;
        if (name.size + step > max_bytes)
            break;
        if (!length)
            buffer_add_byte(&name, '_');
        else if (*text != ' ' && !is_control(text))
            buffer_add(&name, text, length);
        else if (name.size)
            buffer_add_byte(&name, ' ');
        text += step;
    }
    while (name.size && name.data[name.size - 1] == ' ')
        name.size--;
    return buffer_take(&name);
}

char *name_claim(json_t *taken, const char *wanted) {
    enum { NUMBER_BYTES = 8 };
    char *name = name_clean(wanted, NAME_MAX_BYTES),
         *base = name_clean(wanted, NAME_MAX_BYTES - NUMBER_BYTES);
    /* A name keeps the last number tried for it, so that many repeats do not each count from 2. */
    json_t *last = json_object_get(taken, name);
    while (json_object_get(taken, name)) {
        json_integer_set(last, json_integer_value(last) + 1);
        free(name);
        name = text_format("%s_%d", base, (int)json_integer_value(last));
    }
    json_object_set_new(taken, name, json_integer(1));
    free(base);
    return name;
}

/* Whether name spells the word that ends at the terminator or at the end of the text. */
static bool spells(const char *name, const char *word, char terminator) {
    for (;; name++, word++) {
        name += strspn(name, " _-");
        word += strspn(word, " _-");
        if (!*word || *word == terminator)
            return !*name;
        if (tolower((unsigned char)*name) != tolower((unsigned char)*word))
            return false;
    }
}

bool name_is(const char *name, const char *words) {
    for (const char *word = words;; word++) {
        if (spells(name, word, '|'))
            return true;
        if (!(word = strchr(word, '|')))
            return false;
    }
}

bool name_equal(const char *a, const char *b) {
    return spells(a, b, '\0');
}

bool name_ends_with(const char *name, const char *words) {
    for (const char *at = name; *at; at++) {
        bool starts_word = at == name || !isalpha((unsigned char)at[-1]) ||
                           (isupper((unsigned char)*at) && islower((unsigned char)at[-1]));
        if (starts_word && name_is(at, words))
            return true;
    }
    return false;
}

bool name_list_has(const NameList *list, const char *name) {
    ARRAY_EACH (item, list)
        if (name_equal(name, *item))
            return true;
    return false;
}
