/* Who a character or an NPC is. Never changed once made, so threads share it by counting references. */
#ifndef WAYSTONE_SIM_PROFILE_H
#define WAYSTONE_SIM_PROFILE_H
#include "base/buffer.h"
#include "sim/motion.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define DEFAULT_MOVEMENT "walk"

typedef struct {
    atomic_uint references;
    int32_t speed;
    int64_t character_no; /* 0 for an NPC. */
    const char *id, *display_name;
    const char *detail;       /* JSON: a character's metadata, an NPC's definition_id. */
    const char *npc_metadata; /* JSON; NULL if it has none. */
    const char *movement;
    const char *id_json; /* "character_id":"ada" */
    /* "display_name":"Ada","metadata":{}, with the movement and the speed unless they are the defaults. */
    const char *about_json;
    char texts[];
} Profile;

/* What a profile is made from. The last three may be left zero. */
typedef struct {
    int64_t character_no;
    const char *id, *display_name, *detail;
    const char *npc_metadata, *movement;
    int32_t speed;
} ProfileFields;

Profile *profile_from(ProfileFields fields);
ProfileFields profile_fields(const Profile *profile); /* Borrows its texts. */
int32_t speed_from_factor(double factor);             /* Clamped to the limits. */
Profile *profile_retain(Profile *profile);            /* Accepts NULL. */
void profile_release(Profile *profile);               /* Accepts NULL. */

/* As plain bytes, for a tick: so many texts, and then the speed. The first returns where they start. */
enum { PROFILE_TEXT_COUNT = 5 };
size_t profile_write(const Profile *profile, Buffer *out);
Profile *profile_read(int64_t character_no, const char *bytes);

static inline bool profile_is_npc(const Profile *profile) {
    return profile->character_no == 0;
}
#endif
