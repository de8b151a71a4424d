#include "net/framing.h"
#include "unit/unit.h"

enum { CONTINUATION = 0, TEXT = 1, PING = 9, LAST = 0x80, MOST_BYTES = 70000 };

static Buffer heard;

static void hear(Framing *framing, const char *bytes, size_t size) {
    (void)framing;
    buffer_add(&heard, bytes, size);
    buffer_add_byte(&heard, '|');
}

/* As a client sends it, with a mask of zeroes. */
static void add_frame(Buffer *out, unsigned first_byte, char letter, size_t size) {
    int length_bytes = size < 126 ? 0 : size <= UINT16_MAX ? 2 : 8;
    buffer_add_byte(out, first_byte);
    buffer_add_byte(out, 0x80 | (length_bytes == 0 ? size : length_bytes == 2 ? 126 : 127));
    while (length_bytes--)
        buffer_add_byte(out, size >> 8 * length_bytes & 0xFF);
    buffer_add(out, "\0\0\0\0", 4);
    memset(buffer_extend(out, size), letter, size);
}

START_TEST(messages_arrive_whole_wherever_the_input_is_cut) {
    Buffer input = {0};
    add_frame(&input, LAST | TEXT, 'a', 2);
    add_frame(&input, TEXT, 'b', 1);
    add_frame(&input, LAST | PING, 'p', 1);
    add_frame(&input, CONTINUATION, 'c', 0);
    add_frame(&input, LAST | CONTINUATION, 'd', 2);
    add_frame(&input, LAST | TEXT, 'e', 1);
    for (size_t first = 0; first < input.size; first++) {
        for (size_t second = first; second < input.size; second++) {
            Framing framing = {.received = hear, .most_message_bytes = MOST_BYTES};
            framing_read(&framing, input.data, first);
            framing_read(&framing, input.data + first, second - first);
            framing_read(&framing, input.data + second, input.size - second);
            ck_assert_str_eq(buffer_text(&heard), "aa|bdd|e|");
            ck_assert_str_eq(buffer_text(&framing.output), "\x8A\x01p");
            framing_free(&framing);
            buffer_free(&heard);
        }
    }
    buffer_free(&input);
}
END_TEST

START_TEST(the_reader_is_held_only_while_a_message_is_unfinished) {
    const size_t sizes[] = {0, 125, 126, UINT16_MAX, UINT16_MAX + 1};
    Framing framing = {.received = hear, .most_message_bytes = MOST_BYTES};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Buffer input = {0};
        add_frame(&input, LAST | TEXT, 'a', sizes[i]);
        framing_read(&framing, input.data, input.size - 1);
        ck_assert_ptr_nonnull(framing.reader);
        framing_read(&framing, input.data + input.size - 1, 1);
        ck_assert_ptr_null(framing.reader);
        ck_assert_uint_eq(heard.size, sizes[i] + 1);
        buffer_free(&input);
        buffer_free(&heard);
    }
    framing_free(&framing);
}
END_TEST

START_TEST(nothing_is_written_after_a_close) {
    Framing framing = {.received = hear, .most_message_bytes = MOST_BYTES};
    framing_write(&framing, FRAME_TEXT, "a", 1);
    framing_write(&framing, FRAME_PING, NULL, 0);
    framing_close(&framing, 4401, "x");
    framing_write(&framing, FRAME_TEXT, "b", 1);
    static const char expected[] = {'\x81', 1, 'a', '\x89', 0, '\x88', 3, 4401 >> 8, 4401 & 0xFF, 'x'};
    ck_assert_uint_eq(framing.output.size, sizeof expected);
    ck_assert_mem_eq(framing.output.data, expected, sizeof expected);
    framing_free(&framing);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, messages_arrive_whole_wherever_the_input_is_cut);
    tcase_add_test(tests, the_reader_is_held_only_while_a_message_is_unfinished);
    tcase_add_test(tests, nothing_is_written_after_a_close);
}
