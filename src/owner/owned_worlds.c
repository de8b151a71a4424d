#include "owner/owned_worlds.h"

#include "base/clock.h"
#include "base/log.h"

/* How long a world is left to the server that should take it before this one takes it anyway. */
static const double DEFER_SECONDS = 0.4;
/* After an outage, how long the other servers get to come back to their worlds. */
static const double RETURN_SECONDS = 1.5;
static const double RETRY_SECONDS = 0.5, HAND_OVER_SECONDS = 1;
/* A world's commands are heard of by every server. Those that do not own it look it up at most this often. */
static const double ELSEWHERE_SECONDS = 0.5;
/* How long a world with no ticker is remembered after it was last listed or asked for. */
static const double MEMORY_SECONDS = 2;

/* Longer than the catalogs of worlds that have gone are cached. */
static const double TRIM_AFTER_SECONDS = 12;

/* More would only queue for the workers, ahead of the worlds that are being played. */
enum { MOST_OPENING = 512 };

typedef struct {
    char *world;
    int32_t world_no;
    bool is_imported, handing_over;
    bool is_asked_for, is_news;
    Ticker *ticker;
    TickerStatus status;
    int64_t commits_sent;
    double unowned_since, retry_at, elsewhere_until, forget_at;
    Link in_wanted;
} OwnedWorld;

static const Runtime *runtime_of(const OwnedWorlds *self) {
    return self->context.runtime;
}

static OwnedWorld *find_or_add(OwnedWorlds *self, const char *world) {
    OwnedWorld *owned = table_get(&self->by_name, TEXT_KEY(world));
    if (!owned) {
        owned = NEW(OwnedWorld);
        owned->world = text_copy(world);
        table_put(&self->by_name, TEXT_KEY(owned->world), owned);
    }
    owned->forget_at = clock_seconds() + MEMORY_SECONDS;
    return owned;
}

static void forget_unused(OwnedWorlds *self, double now) {
    Link unused = {0};
    OwnedWorld *each;
    for (size_t position = 0; (each = table_next(&self->by_name, &position));)
        if (!each->ticker && !link_is_listed(&each->in_wanted) && now >= each->forget_at)
            list_append(&unused, &each->in_wanted);
    LIST_EACH (OwnedWorld, owned, &unused, in_wanted) {
        table_remove(&self->by_name, TEXT_KEY(owned->world));
        free(owned->world);
        free(owned);
    }
}

void owned_worlds_free(OwnedWorlds *self) {
    OwnedWorld *owned;
    for (size_t position = 0; (owned = table_next(&self->by_name, &position));) {
        free(owned->world);
        free(owned);
    }
    table_free(&self->by_name);
}

void owned_worlds_request(OwnedWorlds *self, TickerRequest request) {
    const OwnedWorld *owned;
    for (size_t position = 0; (owned = table_next(&self->by_name, &position));)
        if (owned->ticker)
            inbox_request(ticker_inbox(owned->ticker), request);
}

static void note_crowd(OwnedWorlds *self) {
    if (2 * self->ticker_count >= self->peak_count)
        self->crowded_at = clock_seconds();
}

/* The allocator would keep for ever what a crowd of worlds has freed. */
static void trim_after_crowd(OwnedWorlds *self) {
    note_crowd(self);
    if (clock_seconds() < self->crowded_at + TRIM_AFTER_SECONDS)
        return;
    memory_trim();
    self->peak_count = self->ticker_count;
}

static void start(OwnedWorlds *self, OwnedWorld *owned) {
    owned->unowned_since = 0;
    owned->retry_at = clock_seconds() + RETRY_SECONDS;
    owned->handing_over = owned->is_asked_for = false;
    owned->status = TICKER_OPENING;
    owned->ticker = ticker_start(&self->context, owned->world, owned->commits_sent);
    world_waker_add(runtime_of(self)->waker, ticker_inbox(owned->ticker));
    self->load += owned->is_imported;
    self->ticker_count++;
    self->peak_count = self->ticker_count > self->peak_count ? self->ticker_count : self->peak_count;
    note_crowd(self);
    self->opening_count++;
    self->imported_opening_count += owned->is_imported;
}

/* A command may have come while it was falling asleep, or its name may be a new world's by now. */
static void end(OwnedWorlds *self, OwnedWorld *owned) {
    world_waker_remove(runtime_of(self)->waker, ticker_inbox(owned->ticker));
    owned->commits_sent = ticker_free(owned->ticker);
    owned->ticker = NULL;
    owned->forget_at = clock_seconds() + MEMORY_SECONDS;
    self->load -= owned->is_imported && !owned->handing_over;
    self->ticker_count--;
    if (!owned->is_imported)
        list_append(&self->wanted, &owned->in_wanted);
}

void owned_worlds_reap(OwnedWorlds *self) {
    OwnedWorld *owned;
    for (size_t position = 0; (owned = table_next(&self->by_name, &position));) {
        TickerStatus status = owned->ticker ? ticker_status(owned->ticker) : owned->status;
        if (status == owned->status)
            continue;
        if (owned->status == TICKER_OPENING) {
            self->opening_count--;
            self->imported_opening_count -= owned->is_imported;
        }
        owned->status = status;
        self->needs_survey |= owned->is_imported;
        if (status == TICKER_ENDED)
            end(self, owned);
    }
}

void owned_worlds_wake(OwnedWorlds *self, const char *world, bool is_news) {
    OwnedWorld *owned = find_or_add(self, world);
    if (owned->ticker) {
        inbox_request(ticker_inbox(owned->ticker), TICKER_READ_COMMANDS);
    } else if (clock_seconds() >= owned->elsewhere_until) {
        owned->is_asked_for = true;
        owned->is_news |= is_news;
        self->needs_survey |= owned->is_imported;
        if (!owned->is_imported && !link_is_listed(&owned->in_wanted))
            list_append(&self->wanted, &owned->in_wanted);
    }
}

void owned_worlds_note_removal(OwnedWorlds *self, const char *world) {
    OwnedWorld *owned = table_get(&self->by_name, TEXT_KEY(world));
    if (owned)
        owned->elsewhere_until = 0;
    if (owned && owned->ticker)
        inbox_request(ticker_inbox(owned->ticker), TICKER_VERIFY);
}

static bool is_our_turn(const OwnedWorlds *self, const OwnedWorld *owned, const WorldEntry *entry) {
    if (entry->owner_id || clock_seconds() >= owned->unowned_since + DEFER_SECONDS)
        return true;
    return entry->is_created ? entry->preferred_id == runtime_of(self)->server_id
                             : entry->least_other_load < 0 || self->load <= entry->least_other_load;
}

static void consider_taking(OwnedWorlds *self, OwnedWorld *owned, const WorldEntry *entry,
                            Database *database) {
    double now = clock_seconds();
    if (owned->world_no != entry->world_no)
        owned->retry_at = owned->unowned_since = 0;
    owned->world_no = entry->world_no;
    owned->is_imported = !entry->is_created;
    bool is_elsewhere = entry->owner_id && entry->owner_id != runtime_of(self)->server_id;
    bool is_needed = entry->is_awake || entry->has_commands || !entry->sleeps || owned->is_asked_for;
    bool is_news = owned->is_news;
    owned->is_asked_for = owned->is_news = false;
    owned->elsewhere_until = is_elsewhere ? now + ELSEWHERE_SECONDS + (owned->is_imported ? 0.1 : 0) : 0;
    if (is_elsewhere || (!is_needed && now > owned->unowned_since + MEMORY_SECONDS))
        owned->unowned_since = 0;
    if (is_elsewhere || !is_needed)
        return;
    owned->unowned_since = owned->unowned_since ? owned->unowned_since : now;
    bool may_return = !entry->owner_id && entry->claimant_id && now < self->returned_at + RETURN_SECONDS;
    if (!entry->is_covered || self->is_leaving || !is_our_turn(self, owned, entry)) {
        if (is_news && entry->preferred_id)
            notice_send(database, NOTICE_COMMANDS, entry->world);
    } else if (self->opening_count >= MOST_OPENING && entry->is_created) {
        self->has_left_some = true;
    } else if (!may_return && now >= owned->retry_at) {
        start(self, owned);
    }
}

static void look_after(OwnedWorlds *self, OwnedWorld *owned, const WorldEntry *entry) {
    Inbox *inbox = ticker_inbox(owned->ticker);
    if (entry->world_no == owned->world_no)
        inbox_set_catalog_version(inbox, entry->catalog_version);
    if (entry->has_commands)
        inbox_request(inbox, TICKER_READ_COMMANDS);
    if (owned->status != TICKER_RUNNING || owned->handing_over)
        return;
    if (entry->owner_id != runtime_of(self)->server_id) {
        inbox_request(inbox, TICKER_VERIFY);
    } else if (owned->is_imported && clock_seconds() >= self->hand_over_at && entry->least_other_load >= 0 &&
               self->load > entry->least_other_load + 1) {
        log_info("handing world \"%s\" to a less busy server", entry->world);
        inbox_request(inbox, TICKER_STOP);
        owned->handing_over = true;
        self->load--;
        self->hand_over_at = clock_seconds() + HAND_OVER_SECONDS;
    }
}

AskedWorlds owned_worlds_in_doubt(const OwnedWorlds *self) {
    AskedWorlds asked = {0};
    const OwnedWorld *owned;
    for (size_t position = 0; self->doubted_until && (owned = table_next(&self->by_name, &position));)
        if (owned->ticker && !owned->is_imported)
            *ARRAY_ADD(&asked) = owned->world;
    return asked;
}

/* Returns whether any that should have been listed is gone. */
static bool verify_missing(OwnedWorlds *self, const Directory *survey) {
    bool is_any_missing = false;
    const OwnedWorld *owned;
    for (size_t position = 0; (owned = table_next(&self->by_name, &position));) {
        if (!owned->ticker || (!owned->is_imported && !self->doubted_until))
            continue;
        const WorldEntry *entry = directory_find(survey, owned->world);
        if (!entry)
            inbox_request(ticker_inbox(owned->ticker), TICKER_VERIFY);
        is_any_missing |=
            owned->status == TICKER_RUNNING && (!entry || entry->owner_id != runtime_of(self)->server_id);
    }
    return is_any_missing;
}

void owned_worlds_follow(OwnedWorlds *self, const Directory *survey, Database *database) {
    self->needs_survey = self->has_left_some = false;
    /* The client side learns from the directory which of its worlds are stale, so they stay listed. */
    if (!verify_missing(self, survey) && clock_seconds() >= self->doubted_until)
        self->doubted_until = 0;
    ARRAY_EACH (entry, &survey->worlds) {
        OwnedWorld *owned = find_or_add(self, entry->world);
        if (owned->ticker)
            look_after(self, owned, entry);
        else
            consider_taking(self, owned, entry, database);
    }
    forget_unused(self, clock_seconds());
    trim_after_crowd(self);
}

bool owned_worlds_have_room(const OwnedWorlds *self) {
    return self->opening_count <= MOST_OPENING / 2;
}

bool owned_worlds_can_look_up(const OwnedWorlds *self) {
    return !list_is_empty(&self->wanted) && self->opening_count < MOST_OPENING && !self->is_leaving;
}

bool owned_worlds_look_up(OwnedWorlds *self, const Lease *lease, Database *database, Error *error) {
    AskedWorlds asked = {0};
    for (OwnedWorld *owned; self->opening_count + asked.count < MOST_OPENING &&
                            (owned = LIST_FIRST_OF(&self->wanted, OwnedWorld, in_wanted));) {
        link_remove(&owned->in_wanted);
        *ARRAY_ADD(&asked) = owned->world;
    }
    Directory *found = lease_look_up(lease, database, &asked, error);
    ARRAY_FREE(&asked);
    if (!found)
        return false;
    ARRAY_EACH (entry, &found->worlds) {
        OwnedWorld *owned = find_or_add(self, entry->world);
        self->needs_survey |= !entry->is_created;
        if (entry->is_created && !owned->ticker)
            consider_taking(self, owned, entry, database);
    }
    directory_release(found);
    return true;
}
