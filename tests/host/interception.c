/* Interception by seccomp, since the Linux back end's system calls do not pass through libc. */
#include "interception.h"

#include "host.h"

#if __has_include(<linux/seccomp.h>)
#include <linux/filter.h>
#include <linux/seccomp.h>
#endif

#ifdef SECCOMP_USER_NOTIF_FLAG_CONTINUE

#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static atomic_int listener = -1;
static call_judge the_judge;

static void *hear_calls(void *unused) {
    WAIT_UNTIL(listener >= 0);
    for (;;) {
        struct seccomp_notif call = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call)) continue;
        int error = the_judge(call.data.nr, call.data.args);
        struct seccomp_notif_resp answer = {call.id, 0, -error,
                                            error ? 0 : (uint32_t)SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    return unused;
}

void intercept_calls(const int *numbers, size_t count, call_judge judge) {
    struct sock_filter steps[32] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    CHECK(count + 3 <= STINTI_COUNT_OF(steps));
    for (size_t i = 0; i < count; i++)
        steps[1 + i] =
            (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, (unsigned)numbers[i], (uint8_t)(count - i), 0);
    steps[count + 1] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
    steps[count + 2] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_USER_NOTIF);
    struct sock_fprog filter = {(unsigned short)(count + 3), steps};
    the_judge = judge;
    start_thread(hear_calls, NULL);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
    if (listener < 0) skip_test("seccomp's user notification (Linux 5.5)");
}

#else

void intercept_calls(const int *numbers, size_t count, call_judge judge) {
    (void)numbers, (void)count, (void)judge;
    skip_test("the headers of Linux 5.5");
}

#endif
