#include "sim/profile.h"

#include "base/json.h"
#include "world/npc_limits.h"

#include <math.h>

static size_t end_text(Buffer *texts) {
    buffer_add_byte(texts, '\0');
    return texts->size;
}

static void add_speed(Buffer *out, int32_t speed) {
    buffer_format(out, ",\"speed\":%d.%03d", speed / SPEED_NORMAL, speed % SPEED_NORMAL);
    while (out->data[out->size - 1] == '0')
        out->size--;
    out->size -= out->data[out->size - 1] == '.';
}

/* All but the detail, which ends both its own text and this one. */
static void add_about(Buffer *out, const ProfileFields *fields) {
    buffer_add_text(out, "\"display_name\":");
    buffer_add_quoted(out, fields->display_name);
    if (strcmp(fields->movement, DEFAULT_MOVEMENT) != 0) {
        buffer_add_text(out, ",\"movement\":");
        buffer_add_quoted(out, fields->movement);
    }
    if (fields->speed != SPEED_NORMAL)
        add_speed(out, fields->speed);
    if (*fields->npc_metadata && strcmp(fields->npc_metadata, "{}") != 0)
        buffer_format(out, ",\"metadata\":%s", fields->npc_metadata);
    buffer_add_text(out, fields->character_no ? ",\"metadata\":" : ",\"definition_id\":");
}

Profile *profile_from(ProfileFields fields) {
    fields.npc_metadata = fields.npc_metadata ? fields.npc_metadata : "";
    fields.movement = fields.movement ? fields.movement : DEFAULT_MOVEMENT;
    fields.speed = fields.speed ? fields.speed : SPEED_NORMAL;
    Buffer texts = {0};
    buffer_keep_text(&texts, fields.id);
    size_t name_at = buffer_keep_text(&texts, fields.display_name);
    size_t movement_at = buffer_keep_text(&texts, fields.movement);
    size_t metadata_at = buffer_keep_text(&texts, fields.npc_metadata);
    size_t id_json_at = texts.size;
    buffer_add_text(&texts, fields.character_no ? "\"character_id\":" : "\"npc_id\":");
    buffer_add_quoted(&texts, fields.id);
    size_t about_at = end_text(&texts);
    add_about(&texts, &fields);
    size_t detail_at = texts.size;
    buffer_add_text(&texts, fields.detail);

    Profile *profile = memory_zeroed(1, sizeof(Profile) + texts.size + 1);
    memcpy(profile->texts, texts.data, texts.size);
    buffer_free(&texts);
    atomic_init(&profile->references, 1);
    profile->character_no = fields.character_no;
    profile->speed = fields.speed;
    profile->movement = profile->texts + movement_at;
    profile->npc_metadata = *fields.npc_metadata ? profile->texts + metadata_at : NULL;
    profile->id = profile->texts;
    profile->display_name = profile->texts + name_at;
    profile->id_json = profile->texts + id_json_at;
    profile->about_json = profile->texts + about_at;
    profile->detail = profile->texts + detail_at;
    return profile;
}

ProfileFields profile_fields(const Profile *profile) {
    return (ProfileFields){profile->character_no, profile->id,       profile->display_name, profile->detail,
                           profile->npc_metadata, profile->movement, profile->speed};
}

int32_t speed_from_factor(double factor) {
    return (int32_t)lround(fmin(fmax(factor * SPEED_NORMAL, MIN_SPEED), MAX_SPEED));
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
    buffer_keep_text(out, profile->npc_metadata ? profile->npc_metadata : "");
    buffer_keep_text(out, profile->movement);
    buffer_add(out, &profile->speed, sizeof profile->speed);
    return at;
}

Profile *profile_read(int64_t character_no, const char *bytes) {
    ProfileFields fields = {.character_no = character_no};
    const char **texts[] = {&fields.id, &fields.display_name, &fields.detail, &fields.npc_metadata,
                            &fields.movement};
    for (size_t i = 0; i < COUNT_OF(texts); i++, bytes += strlen(bytes) + 1)
        *texts[i] = bytes;
    memcpy(&fields.speed, bytes, sizeof fields.speed);
    return profile_from(fields);
}
