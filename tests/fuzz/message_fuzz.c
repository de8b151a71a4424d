/* The input is a client's message. It must end in an error that JSON can carry, or in an input within its
 * limits whose text can be pasted into JSON as it is. */
#include "base/json.h"
#include "wire/client_message.h"
#include "world/catalog.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_text(const char *text, size_t max_bytes) {
    json_t *valid = json_string(text);
    assert(valid && *text && strlen(text) <= max_bytes);
    json_decref(valid);
}

static void check_chat(const Input *input) {
    json_t *text = json_loads(input->text, JSON_DECODE_ANY, NULL);
    check_text(json_string_value(text), CHAT_MAX_BYTES);
    json_decref(text);
}

static void check_action(const Input *input) {
    char *text = text_format("{%s}", input->text);
    json_t *action = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    assert(json_object_size(action) == 3);
    check_text(json_text_field(action, "name"), NAME_MAX_BYTES);
    assert(json_object_size(json_object_get(action, "target")) == (input->target.kind != TARGET_NONE));
    json_decref(action);
    free(text);
}

static void check_message(const ClientMessage *message) {
    const Input *input = &message->input;
    assert(message->wants_snapshot ? input->kind == INPUT_NOTHING : input->kind >= INPUT_INTENT);
    assert(abs(input->direction.dx) <= 1 && abs(input->direction.dy) <= 1);
    if (message->world)
        check_text(message->world, NAME_MAX_BYTES);
    if (input->target.kind)
        check_text(input->target.id, NAME_MAX_BYTES);
    if (input->kind == INPUT_CHAT)
        check_chat(input);
    if (input->kind == INPUT_ACTION)
        check_action(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ClientMessage message;
    Error error;
    if (client_message_read((const char *)data, size, &message, &error))
        check_text(error.message, sizeof error.message);
    else
        check_message(&message);
    assert(message.sequence >= NO_SEQUENCE && message.sequence <= JSON_MAX_WHOLE);
    client_message_free(&message);
    return 0;
}
