#include "net/send_ring.h"
#include "unit/unit.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* As a container's sandbox does. It binds only this test's own process. */
static void refuse_system_call(unsigned number) {
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    ck_assert_int_eq(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ck_assert_int_eq(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}), 0);
}

/* Twice, so that whatever the first round left in the ring would show. */
static void check_sends(SendRing *ring) {
    enum { OPEN, FULL, CLOSED, NEARLY_FULL, KINDS };
    static char large[4 << 20];
    for (int round = 0; round < 2; round++) {
        int pairs[KINDS][2];
        Send sends[KINDS];
        for (int i = 0; i < KINDS; i++) {
            ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, pairs[i]), 0);
            sends[i] = (Send){.fd = pairs[i][0], .bytes = "tick", .size = 4};
        }
        while (send(pairs[FULL][0], large, sizeof large, MSG_DONTWAIT) > 0)
            continue;
        shutdown(pairs[CLOSED][1], SHUT_RDWR);
        sends[NEARLY_FULL] = (Send){.fd = pairs[NEARLY_FULL][0], .bytes = large, .size = sizeof large};

        send_all(ring, sends, KINDS);

        char heard[16] = {0};
        ck_assert_int_eq(sends[OPEN].result, 4);
        ck_assert_int_eq(recv(pairs[OPEN][1], heard, sizeof heard - 1, MSG_DONTWAIT), 4);
        ck_assert_str_eq(heard, "tick");
        ck_assert_int_eq(sends[FULL].result, -EAGAIN);
        ck_assert_int_eq(sends[CLOSED].result, -EPIPE);
        ck_assert_int_gt(sends[NEARLY_FULL].result, 0);
        ck_assert_int_lt(sends[NEARLY_FULL].result, sizeof large);
        ck_assert_int_eq(recv(pairs[NEARLY_FULL][1], large, sizeof large, MSG_DONTWAIT),
                         sends[NEARLY_FULL].result);
        for (int i = 0; i < KINDS; i++) {
            close(pairs[i][0]);
            close(pairs[i][1]);
        }
    }
    send_ring_free(ring);
}

START_TEST(each_socket_gets_its_own_result_and_none_is_waited_for) {
    check_sends(send_ring_new());
}
END_TEST

START_TEST(sends_go_out_where_a_ring_is_refused) {
    refuse_system_call(SYS_io_uring_setup);
    ck_assert_ptr_null(send_ring_new());
    check_sends(NULL);
}
END_TEST

START_TEST(sends_go_out_once_where_a_ring_cannot_be_entered) {
    refuse_system_call(SYS_io_uring_enter);
    check_sends(send_ring_new());
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_socket_gets_its_own_result_and_none_is_waited_for);
    tcase_add_test(tests, sends_go_out_where_a_ring_is_refused);
    tcase_add_test(tests, sends_go_out_once_where_a_ring_cannot_be_entered);
}
