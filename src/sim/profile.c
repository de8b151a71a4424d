#include "sim/profile.h"

#include "base/json.h"

static size_t end_text(Buffer *texts) {
    buffer_add_byte(texts, '\0');
    return texts->size;
}

Profile *profile_new(int64_t character_no, const char *id, const char *display_name, const char *detail) {
    Buffer texts = {0};
    buffer_add_text(&texts, id);
    size_t name_at = end_text(&texts);
    buffer_add_text(&texts, display_name);
    size_t id_json_at = end_text(&texts);
    buffer_add_text(&texts, character_no ? "\"character_id\":" : "\"npc_id\":");
    buffer_add_quoted(&texts, id);
    size_t about_at = end_text(&texts);
    buffer_add_text(&texts, "\"display_name\":");
    buffer_add_quoted(&texts, display_name);
    buffer_add_text(&texts, character_no ? ",\"metadata\":" : ",\"definition_id\":");
    size_t detail_at = texts.size;
    buffer_add_text(&texts, detail);

    Profile *profile = memory_zeroed(1, sizeof(Profile) + texts.size + 1);
    memcpy(profile->texts, texts.data, texts.size);
    buffer_free(&texts);
    atomic_init(&profile->references, 1);
    profile->character_no = character_no;
    profile->id = profile->texts;
    profile->display_name = profile->texts + name_at;
    profile->id_json = profile->texts + id_json_at;
    profile->about_json = profile->texts + about_at;
    profile->detail = profile->texts + detail_at;
    return profile;
}

Profile *profile_retain(Profile *profile) {
    if (profile)
        atomic_fetch_add_explicit(&profile->references, 1, memory_order_relaxed);
    return profile;
}

void profile_release(Profile *profile) {
    if (profile && atomic_fetch_sub_explicit(&profile->references, 1, memory_order_acq_rel) == 1)
        free(profile);
}

size_t profile_write(const Profile *profile, Buffer *out) {
    size_t at = buffer_keep_text(out, profile->id);
    buffer_keep_text(out, profile->display_name);
    buffer_keep_text(out, profile->detail);
    return at;
}

Profile *profile_read(int64_t character_no, const char *bytes) {
    const char *display_name = bytes + strlen(bytes) + 1;
    return profile_new(character_no, bytes, display_name, display_name + strlen(display_name) + 1);
}
