#include "import/properties.h"

#include "import/names.h"

#include <math.h>

static json_t *typed_value(const json_t *property);

static json_t *list_value(const json_t *items) {
    json_t *values = json_array();
    size_t index;
    const json_t *item;
    json_array_foreach (items, index, item)
        json_array_append_new(values, typed_value(item));
    return values;
}

static json_t *typed_value(const json_t *property) {
    const char *type = node_text(property, "type");
    json_t *value = json_object_get(property, "value");
    double number;
    bool flag;
    if (name_is(type, "class") && !json_is_object(value))
        return properties_of(property);
    if (name_is(type, "list"))
        return list_value(json_is_array(value) ? value : json_object_get(property, "items"));
    if (name_is(type, "bool") && value_flag(value, &flag))
        return json_boolean(flag);
    if (name_is(type, "int|float|object") && value_number(value, &number))
        return number == floor(number) && fabs(number) < 0x1p53 ? json_integer((json_int_t)number)
                                                                : json_real(number);
    return value ? json_incref(value) : json_string("");
}

json_t *properties_of(const json_t *node) {
    json_t *written = json_object_get(node, "properties");
    if (json_is_object(written))
        return json_copy(written);
    json_t *properties = json_object();
    size_t index;
    const json_t *property;
    json_array_foreach (written, index, property)
        json_object_set_new(properties, node_text(property, "name"), typed_value(property));
    return properties;
}

static bool is_set(const json_t *value) {
    return !json_is_null(value) && !(json_is_string(value) && !json_string_length(value));
}

const json_t *properties_find(const json_t *properties, const char *names) {
    const char *name;
    const json_t *value;
    json_object_foreach ((json_t *)properties, name, value)
        if (name_is(name, names) && is_set(value))
            return value;
    return NULL;
}

const char *properties_text(const json_t *properties, const char *names) {
    return json_string_value(properties_find(properties, names));
}

bool properties_flag(const json_t *properties, const char *names) {
    bool flag = false;
    value_flag(properties_find(properties, names), &flag);
    return flag;
}

const json_t *properties_reference(const json_t *properties, const char *names) {
    const char *name;
    const json_t *value;
    json_object_foreach ((json_t *)properties, name, value)
        if (name_is(name, names) && is_set(value) &&
            !(json_is_number(value) && json_number_value(value) == 0))
            return value;
    return NULL;
}
