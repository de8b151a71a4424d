/* Who a character or an NPC is. Never changed once made, so threads share it by counting references. */
#ifndef WAYSTONE_SIM_PROFILE_H
#define WAYSTONE_SIM_PROFILE_H
#include "base/buffer.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    atomic_uint references;
    int64_t character_no; /* 0 for an NPC. */
    const char *id, *display_name;
    const char *detail;     /* JSON: a character's metadata, an NPC's definition_id. */
    const char *id_json;    /* "character_id":"ada" */
    const char *about_json; /* "display_name":"Ada","metadata":{} */
    char texts[];
} Profile;

Profile *profile_new(int64_t character_no, const char *id, const char *display_name, const char *detail);
Profile *profile_retain(Profile *profile); /* Accepts NULL. */
void profile_release(Profile *profile);    /* Accepts NULL. */

/* As plain bytes, for a tick. The first returns where they start. */
size_t profile_write(const Profile *profile, Buffer *out);
Profile *profile_read(int64_t character_no, const char *bytes);

static inline bool profile_is_npc(const Profile *profile) {
    return profile->character_no == 0;
}
#endif
