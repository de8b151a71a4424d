#include "cli/flags.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static bool read_number(const char *text, double least, double most, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end != text && !*end && *value >= least && *value <= most;
}

bool parse_integer(const char *text, int least, int most, int *value, Error *error) {
    double number;
    if (!read_number(text, least, most, &number) || number != floor(number))
        return FAIL(error, "must be a whole number from %d to %d, got \"%s\"", least, most, text);
    *value = (int)number;
    return true;
}

static bool parse_number(const char *text, double least, double most, double *value, Error *error) {
    if (!read_number(text, least, most, value))
        return FAIL(error, "must be a number from %.10g to %.10g, got \"%s\"", least, most, text);
    return true;
}

static bool is_among(const char *text, const char *words) {
    for (const char *word = words; *word; word += *word == '|') {
        size_t length = strcspn(word, "|");
        if (length == strlen(text) && !strncasecmp(word, text, length))
            return true;
        word += length;
    }
    return false;
}

static bool parse_switch(const char *text, bool *value, Error *error) {
    *value = is_among(text, "true|yes|on|1");
    if (!*value && !is_among(text, "false|no|off|0"))
        return FAIL(error, "must be true or false, got \"%s\"", text);
    return true;
}

bool flag_set(const Flag *flag, void *target, const char *value, Error *error) {
    void *field = (char *)target + flag->offset;
    switch (flag->kind) {
    case FLAG_SWITCH:
        return parse_switch(value, field, error);
    case FLAG_INTEGER:
        return parse_integer(value, (int)flag->least, (int)flag->most, field, error);
    case FLAG_NUMBER:
        return parse_number(value, flag->least, flag->most, field, error);
    case FLAG_LIST:
        *ARRAY_ADD((TextList *)field) = value;
        break;
    case FLAG_TEXT:
        if (flag->choices && !(is_among(value, flag->choices) && strstr(flag->choices, value)))
            return FAIL(error, "must be one of %s, got \"%s\"", flag->choices, value);
        *(const char **)field = value;
        break;
    }
    return true;
}
