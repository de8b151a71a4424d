/* Periodic work: reviewing tokens, retention, deletions, and ageing the feeds. */
#include "api/chores.h"

#include "api/session.h"
#include "api/worlds.h"
#include "base/clock.h"
#include "base/log.h"
#include "store/upkeep.h"

#include <math.h>

static double review_seconds(const Api *api) {
    return fmax(0.01, api->settings->token_seconds * TOKEN_USE_PRECISION);
}

static double upkeep_seconds(const Api *api) {
    const Settings *settings = api->settings;
    return fmax(0.05,
                fmin(2, fmin(settings->step_retention_seconds, settings->event_retention_seconds) / 12));
}

void chore_hurry(Chore *chore) {
    chore->again = true;
    if (!chore->running && !chore->api->stopping)
        loop_set_timer(chore->api->loop, &chore->timer, 0);
}

static void begin_chore(Chore *chore, PoolKind pool) {
    chore->running = true;
    chore->again = false;
    job_pool_submit(chore->api->pools[pool], &chore->job);
}

static void end_chore(Chore *chore, double seconds) {
    chore->running = false;
    if (!chore->api->stopping)
        loop_set_timer(chore->api->loop, &chore->timer, chore->again ? 0 : clock_seconds() + seconds);
}

void review_add(Api *api, Session *session) {
    enum { ENOUGH = 10000 };
    *ARRAY_ADD(&api->reviews) =
        (TokenReview){session->token_no, session->used || session->channel_count, TOKEN_LIVE};
    session->used = false;
    if (api->reviews.count == ENOUGH)
        chore_hurry(&api->review);
}

void review_all(Api *api) {
    api->all_reviewed_at = -INFINITY;
    chore_hurry(&api->review);
}

static void begin_review(Timer *timer) {
    Api *api = CONTAINER_OF(timer, Chore, timer)->api;
    Session *session;
    if (clock_seconds() >= api->all_reviewed_at + review_seconds(api)) {
        api->all_reviewed_at = clock_seconds();
        for (size_t position = 0; (session = table_next(&api->sessions_by_token, &position));)
            review_add(api, session);
    }
    api->review.again = false;
    if (!api->reviews.count) {
        end_chore(&api->review, review_seconds(api));
        return;
    }
    api->reviews_running = api->reviews;
    api->reviews = (TokenReviews){0};
    begin_chore(&api->review, POOL_SESSION);
}

static bool review(Job *job, Database *database, Error *error) {
    TokenReviews *reviews = &CONTAINER_OF(job, Chore, job)->api->reviews_running;
    return tokens_review(database, reviews->items, reviews->count, error);
}

static void finish_review(Job *job) {
    Api *api = CONTAINER_OF(job, Chore, job)->api;
    ARRAY_EACH (done, &api->reviews_running) {
        Session *session = table_get(&api->sessions_by_token, VALUE_KEY(done->token_no));
        if (!job->succeeded && session) {
            session->used |= done->used;
            api->all_reviewed_at = -INFINITY;
        } else if (!job->succeeded) {
            *ARRAY_ADD(&api->reviews) = *done;
        } else if (session && done->state != TOKEN_LIVE) {
            session_doubt(session);
        }
    }
    ARRAY_FREE(&api->reviews_running);
    api->review.again &= job->succeeded;
    end_chore(&api->review, job->succeeded ? review_seconds(api) : 1);
}

static void begin_upkeep(Timer *timer) {
    begin_chore(CONTAINER_OF(timer, Chore, timer), POOL_UPKEEP);
}

static bool forget_if_due(Api *api, Database *database, Error *error) {
    const Settings *settings = api->settings;
    if (clock_seconds() < api->forgotten_at + fmin(60, settings->token_seconds / 2))
        return true;
    api->forgotten_at = clock_seconds();
    return upkeep_forget_aged(database, settings->token_seconds, settings->step_retention_seconds, error);
}

/* Deletions come last: they run the game's cascades and triggers, which may time out every time. */
static bool keep_up(Job *job, Database *database, Error *error) {
    Api *api = CONTAINER_OF(job, Chore, job)->api;
    const Settings *settings = api->settings;
    return upkeep_rotate_history(database, settings->step_retention_seconds,
                                 settings->event_retention_seconds, error) &&
           forget_if_due(api, database, error) && upkeep_finish_deletions(database, error);
}

static void finish_upkeep(Job *job) {
    Api *api = CONTAINER_OF(job, Chore, job)->api;
    /* An outage is reported by the lease, and a lock is simply met again later. */
    if (!job->succeeded && !database_error_is_a_lock(&job->error) && !api->database_fault && !api->stopping)
        log_warning("could not finish housekeeping: %s", job->error.message);
    end_chore(&api->upkeep, upkeep_seconds(api));
}

static void age_feeds(Timer *timer) {
    Api *api = CONTAINER_OF(timer, Api, second_timer);
    ServedWorld *world;
    for (size_t position = 0; (world = table_next(&api->worlds, &position));) {
        feed_forget(world->feed, clock_seconds());
        world_dismiss_if_adrift(world);
    }
    loop_set_timer(api->loop, timer, clock_seconds() + 1);
}

void chores_start(Api *api) {
    api->review = (Chore){
        .api = api, .job = {.work = review, .finish = finish_review}, .timer = {.fire = begin_review}};
    api->upkeep = (Chore){
        .api = api, .job = {.work = keep_up, .finish = finish_upkeep}, .timer = {.fire = begin_upkeep}};
    api->second_timer.fire = age_feeds;
    api->forgotten_at = clock_seconds();
    end_chore(&api->review, review_seconds(api));
    end_chore(&api->upkeep, upkeep_seconds(api));
    age_feeds(&api->second_timer);
}

void chores_stop(Api *api) {
    loop_cancel_timer(api->loop, &api->review.timer);
    loop_cancel_timer(api->loop, &api->upkeep.timer);
    loop_cancel_timer(api->loop, &api->second_timer);
}
