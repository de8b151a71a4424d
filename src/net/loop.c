#include "net/loop.h"

#include "base/array.h"
#include "base/clock.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { EVENTS_A_TURN = 256, TIMERS_A_TURN = 256 };

typedef struct {
    void (*call)(void *context);
    void *context;
} Post;

typedef ARRAY(Post) Posts;

struct Loop {
    int epoll_fd, post_fd;
    struct epoll_event events[EVENTS_A_TURN];
    int event_count;
    Schedule timers;
    Watch post_watch;
    pthread_mutex_t post_lock;
    Posts posts;
};

static void run_posts(Watch *watch, uint32_t events) {
    (void)events;
    Loop *loop = CONTAINER_OF(watch, Loop, post_watch);
    eventfd_t count;
    eventfd_read(loop->post_fd, &count);
    pthread_mutex_lock(&loop->post_lock);
    Posts posts = loop->posts;
    loop->posts = (Posts){0};
    pthread_mutex_unlock(&loop->post_lock);
    ARRAY_EACH (post, &posts)
        post->call(post->context);
    ARRAY_FREE(&posts);
}

void loop_post(Loop *loop, void (*call)(void *context), void *context) {
    pthread_mutex_lock(&loop->post_lock);
    bool is_first = loop->posts.count == 0;
    *ARRAY_ADD(&loop->posts) = (Post){call, context};
    pthread_mutex_unlock(&loop->post_lock);
    if (is_first)
        eventfd_write(loop->post_fd, 1);
}

Loop *loop_new(Error *error) {
    Loop *loop = NEW(Loop);
    pthread_mutex_init(&loop->post_lock, NULL);
    loop->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    loop->post_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    loop->post_watch.ready = run_posts;
    if (loop_watch(loop, &loop->post_watch, loop->post_fd, EPOLLIN))
        return loop;
    error_set(error, "could not start the event loop: %s", strerror(errno));
    loop_free(loop);
    return NULL;
}

void loop_free(Loop *loop) {
    if (!loop)
        return;
    close(loop->epoll_fd);
    close(loop->post_fd);
    pthread_mutex_destroy(&loop->post_lock);
    ARRAY_FREE(&loop->posts);
    ARRAY_FREE(&loop->timers);
    free(loop);
}

bool loop_watch(Loop *loop, Watch *watch, int fd, uint32_t events) {
    struct epoll_event event = {events, {.ptr = watch}};
    bool done = epoll_ctl(loop->epoll_fd, watch->added ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, fd, &event) == 0;
    watch->added |= done;
    return done;
}

void loop_unwatch(Loop *loop, Watch *watch, int fd) {
    if (!watch->added)
        return;
    watch->added = false;
    epoll_ctl(loop->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
    for (int i = 0; i < loop->event_count; i++)
        if (loop->events[i].data.ptr == watch)
            loop->events[i].data.ptr = NULL;
}

void loop_set_timer(Loop *loop, Timer *timer, double at) {
    schedule_put(&loop->timers, &timer->when, at);
}

void loop_cancel_timer(Loop *loop, Timer *timer) {
    schedule_remove(&loop->timers, &timer->when);
}

void loop_turn(Loop *loop, double longest_wait_seconds) {
    double wait = longest_wait_seconds;
    if (loop->timers.count)
        wait = fmin(wait, schedule_first(&loop->timers)->due - clock_seconds());
    loop->event_count =
        epoll_wait(loop->epoll_fd, loop->events, EVENTS_A_TURN, (int)ceil(fmax(wait, 0) * 1000));
    for (int i = 0; i < loop->event_count; i++) {
        Watch *watch = loop->events[i].data.ptr;
        if (watch)
            watch->ready(watch, loop->events[i].events);
    }
    loop->event_count = 0;
    double now = clock_seconds();
    for (int fired = 0;
         fired < TIMERS_A_TURN && loop->timers.count && schedule_first(&loop->timers)->due <= now; fired++) {
        Timer *timer = CONTAINER_OF(schedule_first(&loop->timers), Timer, when);
        loop_cancel_timer(loop, timer);
        timer->fire(timer);
    }
}
