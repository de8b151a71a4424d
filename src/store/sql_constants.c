#include "store/sql_constants.h"

#include "base/buffer.h"
#include "sim/input.h"
#include "store/notice.h"
#include "store/step_layout.h"
#include "world/landscape.h"
#include "world/npc_limits.h"

typedef struct {
    const char *placeholder, *text;
    int64_t number; /* If there is no text. */
} Constant;

/* clang-format off */
#define NUMBER(name) {"@" #name "@", NULL, name}
#define TEXT(name) {"@" #name "@", name, 0}
#define LETTER(name) {"@" #name "@", (const char[]){name, '\0'}, 0}

static const Constant CONSTANTS[] = {
    NUMBER(LOCK_CLASS_REMOVAL), NUMBER(LOCK_REMOVALS), NUMBER(LOCK_HANDLERS), TEXT(STATE_REFUSED),
    NUMBER(LOCK_CLASS), NUMBER(LOCK_MIGRATION), NUMBER(LOCK_RETENTION), NUMBER(LOCK_EXPIRY),
    TEXT(STATE_FENCED), TEXT(STATE_DIVERGED),
    TEXT(NOTICE_CHANNEL), LETTER(NOTICE_COMMANDS), LETTER(NOTICE_WORLDS), LETTER(NOTICE_TOKEN_ENDED),
    LETTER(NOTICE_STREAMS), LETTER(NOTICE_DEFINITIONS), LETTER(NOTICE_REMOVAL_ASKED), LETTER(NOTICE_WORLD_REMOVED),
    LETTER(NOTICE_PORTALS), LETTER(NOTICE_TIMERS),
    NUMBER(MAX_TILE_COST), NUMBER(CATALOG_MAX_TERRAINS), NUMBER(MIN_SPEED), NUMBER(MAX_SPEED),
    NUMBER(NPC_MAX_REACH), NUMBER(NPC_MIN_REPEAT_MS), NUMBER(NPC_MAX_REPEAT_MS), NUMBER(NPC_MAX_METADATA_BYTES),
    NUMBER(STEP_KIND_MASK), NUMBER(STEP_CROSSED_BIT), NUMBER(STEP_DELTA_BITS), NUMBER(STEP_DY_SHIFT),
    NUMBER(STEP_DX_SHIFT), NUMBER(STEP_MAP_SHIFT),
    NUMBER(STEP_WALKED), NUMBER(STEP_TELEPORTED), NUMBER(STEP_SPAWNED), NUMBER(STEP_ARRIVED), NUMBER(STEP_DEPARTED),
    NUMBER(NPC_MAX_WANDER_RADIUS), NUMBER(NPC_MAX_SIGHT_RANGE), NUMBER(NPC_MAX_LEASH_RANGE),
    NUMBER(NPC_MAX_PATROL_POINTS),
    NUMBER(NAME_MAX_BYTES), NUMBER(TARGET_MAX_COORDINATE), NUMBER(GAME_MESSAGE_MAX_BYTES),
};
/* clang-format on */

static const Constant *constant_at(const char *sql) {
    for (size_t i = 0; *sql == '@' && i < COUNT_OF(CONSTANTS); i++)
        if (strncmp(sql, CONSTANTS[i].placeholder, strlen(CONSTANTS[i].placeholder)) == 0)
            return &CONSTANTS[i];
    return NULL;
}

char *sql_with_constants(const char *sql) {
    Buffer out = {0};
    while (*sql) {
        const Constant *constant = constant_at(sql);
        if (!constant)
            buffer_add_byte(&out, (unsigned char)*sql);
        else if (constant->text)
            buffer_format(&out, "'%s'", constant->text);
        else
            buffer_add_integer(&out, constant->number);
        sql += constant ? strlen(constant->placeholder) : 1;
    }
    return buffer_take(&out);
}
