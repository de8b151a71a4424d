#include "base/buffer.h"
#include "base/table.h"
#include "unit/unit.h"

START_TEST(table_agrees_with_an_array_under_random_changes) {
    enum { KEYS = 500 };
    Random random = unit_random();
    Table table = {0};
    uint32_t keys[KEYS];
    bool held[KEYS] = {0};
    for (int round = 0; round < 20000; round++) {
        uint32_t key = random_below(&random, KEYS);
        keys[key] = key;
        ck_assert_ptr_eq(table_get(&table, VALUE_KEY(key)), held[key] ? &keys[key] : NULL);
        held[key] = random_below(&random, 2);
        if (held[key])
            table_put(&table, VALUE_KEY(keys[key]), &keys[key]);
        else
            table_remove(&table, VALUE_KEY(key));
    }
    table_free(&table);
}
END_TEST

START_TEST(buffer_writes_the_extreme_integers) {
    Buffer buffer = {0};
    buffer_add_integer(&buffer, INT64_MIN);
    buffer_format(&buffer, " %s ", "and");
    buffer_add_integer(&buffer, 0);
    ck_assert_str_eq(buffer_text(&buffer), "-9223372036854775808 and 0");
    buffer_free(&buffer);
}
END_TEST

START_TEST(long_error_is_cut_between_characters) {
    Buffer name = {0};
    for (int i = 0; i < 1000; i++)
        buffer_add_text(&name, "a€");
    Error error;
    error_set(&error, "%s", buffer_text(&name));
    ck_assert_int_eq(error.message[strlen(error.message) - 1], 'a');
    buffer_free(&name);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, table_agrees_with_an_array_under_random_changes);
    tcase_add_test(tests, buffer_writes_the_extreme_integers);
    tcase_add_test(tests, long_error_is_cut_between_characters);
}
