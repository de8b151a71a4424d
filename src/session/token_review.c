#include "session/token_review.h"

#include "base/clock.h"

#include <math.h>

static double review_seconds(const Clients *clients) {
    return fmax(0.01, clients->settings->token_seconds * TOKEN_USE_PRECISION);
}

void token_review_add(Clients *clients, Session *session) {
    enum { ENOUGH = 10000 };
    *ARRAY_ADD(&clients->reviews) =
        (TokenReview){session->token_no, session->used || session->channel_count, TOKEN_LIVE};
    session->used = false;
    if (clients->reviews.count == ENOUGH)
        periodic_job_hurry(&clients->review);
}

void token_review_all(Clients *clients) {
    clients->all_reviewed_at = -INFINITY;
    periodic_job_hurry(&clients->review);
}

static void begin_review(Timer *timer) {
    Clients *clients = CONTAINER_OF(timer, Clients, review.timer);
    Session *session;
    if (clock_seconds() >= clients->all_reviewed_at + review_seconds(clients)) {
        clients->all_reviewed_at = clock_seconds();
        for (size_t position = 0; (session = table_next(&clients->sessions_by_token, &position));)
            token_review_add(clients, session);
    }
    clients->review.hurried = false;
    if (!clients->reviews.count) {
        periodic_job_rest(&clients->review, review_seconds(clients));
        return;
    }
    periodic_job_cancel(&clients->review);
    clients->reviews_running = clients->reviews;
    clients->reviews = (TokenReviews){0};
    periodic_job_submit(&clients->review, POOL_SESSION);
}

static bool review(Job *job, Database *database, Error *error) {
    TokenReviews *reviews = &CONTAINER_OF(job, Clients, review.job)->reviews_running;
    return tokens_review(database, reviews->items, reviews->count, error);
}

static void finish_review(Job *job) {
    Clients *clients = CONTAINER_OF(job, Clients, review.job);
    ARRAY_EACH (done, &clients->reviews_running) {
        Session *session = table_get(&clients->sessions_by_token, VALUE_KEY(done->token_no));
        if (!job->succeeded && session) {
            session->used |= done->used;
            clients->all_reviewed_at = -INFINITY;
        } else if (!job->succeeded) {
            *ARRAY_ADD(&clients->reviews) = *done;
        } else if (session && done->state != TOKEN_LIVE) {
            session_recheck(session);
        }
    }
    ARRAY_FREE(&clients->reviews_running);
    clients->review.hurried &= job->succeeded;
    periodic_job_rest(&clients->review, job->succeeded ? review_seconds(clients) : 1);
}

void token_review_start(Clients *clients) {
    clients->review = (PeriodicJob){.runtime = clients->runtime,
                                    .job = {.work = review, .finish = finish_review},
                                    .timer = {.fire = begin_review}};
    periodic_job_rest(&clients->review, review_seconds(clients));
}
