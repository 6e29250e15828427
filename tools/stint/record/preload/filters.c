/* A seccomp filter may kill the program for a system call that only we make. So we keep a copy of each filter
 * that it installs, and ask those before each call of ours. */
#include "preload.h"

#include <stint/interpose/next.h>
#include <stint/os/os.h>

#include <sys/prctl.h>

/* From <linux/filter.h>, <linux/seccomp.h> and <linux/audit.h>, which musl's compiler does not have. */
typedef struct {
    uint16_t code;
    uint8_t if_true, if_false;
    uint32_t constant;
} instruction;

typedef struct {
    unsigned short length;
    const instruction *code;
} filter_program;

typedef union {
    struct {
        uint32_t number, architecture;
        uint64_t address;
        long arguments[6];
    } call;
    uint32_t words[16];
} filter_input;

enum { LOAD, LOAD_X, STORE, STORE_X, CALCULATE, JUMP, RETURN, TRANSFER };
enum { FROM_CONSTANT = 0, FROM_INPUT = 0x20, FROM_MEMORY = 0x60, WITH_X = 8, RETURN_A = 0x10, TO_A = 0x80 };
enum { KILL = 0, LEAST_HARMLESS = 0x50000, LONGEST_FILTER = 4096 };
#ifdef __x86_64__
#define ARCHITECTURE 0xc000003e
#else
#define ARCHITECTURE 0xc00000b7
#endif

typedef struct filter {
    const struct filter *older;
    size_t length;
    instruction code[];
} filter;

static const filter *newest;
static bool forbids_all;

typedef long system_call(long number, long a, long b, long c, long d, long e, long f);
#define NEXT_SYSCALL ((system_call *)stinti_next_address(STINTI_NEXT_syscall))

static uint32_t calculate(unsigned operation, uint32_t a, uint32_t b) {
    const uint32_t results[16] = {a + b,       a - b,       a * b, b ? a / b : 0, a | b, a & b,
                                  a << b % 32, a >> b % 32, -a,    b ? a % b : 0, a ^ b};
    return results[operation];
}

static uint32_t distance_of_jump(instruction step, uint32_t a, uint32_t b) {
    const bool holds[16] = {false, a == b, a > b, a >= b, a & b};
    unsigned condition = step.code >> 4 & 15;
    return !condition ? step.constant : holds[condition] ? step.if_true : step.if_false;
}

/* Classic BPF, as far as the kernel takes it for seccomp. Its jumps go only forward. */
static uint32_t run_filter(const filter *rules, const filter_input *input) {
    uint32_t a = 0, x = 0, memory[16] = {0};
    for (size_t at = 0; at < rules->length; at++) {
        instruction step = rules->code[at];
        uint32_t k = step.constant, operand = step.code & WITH_X ? x : k;
        unsigned source = step.code & 0xe0;
        switch (step.code & 7) {
        case LOAD:
        case LOAD_X:
            *(step.code & 1 ? &x : &a) = source == FROM_INPUT      ? input->words[k / 4 % 16]
                                         : source == FROM_MEMORY   ? memory[k % 16]
                                         : source == FROM_CONSTANT ? k
                                                                   : (uint32_t)sizeof *input;
            break;
        case STORE:
        case STORE_X:
            memory[k % 16] = step.code & 1 ? x : a;
            break;
        case CALCULATE:
            a = calculate(step.code >> 4 & 15, a, operand);
            break;
        case JUMP:
            at += distance_of_jump(step, a, operand);
            break;
        case RETURN:
            return step.code & RETURN_A ? a : k;
        default:
            a = x = step.code & TO_A ? x : a;
        }
    }
    return KILL;
}

/* A call that merely fails does no harm. */
bool stinti_may_call(long number, long a, long b, long c, long d, long e) {
    const filter *rules = STINTI_LOAD(newest);
    if (STINTI_PEEK(forbids_all)) return false;
    if (!rules) return true;
    const filter_input input = {{(uint32_t)number, ARCHITECTURE, 0, {a, b, c, d, e}}};
    for (; rules; rules = rules->older)
        if ((int32_t)run_filter(rules, &input) < LEAST_HARMLESS) return false;
    return true;
}

/* Those that a sample needs, that we make through libc, or that the library needs to begin after an exec. */
static bool may_go_on(void) {
    static const short needed[] = {SYS_rt_sigreturn,  SYS_rt_sigaction,  SYS_rt_sigprocmask, SYS_timer_create,
                                   SYS_timer_settime, SYS_clock_gettime, SYS_getrusage,      SYS_getpid,
                                   SYS_getppid,       SYS_gettid,        SYS_getuid,         SYS_geteuid,
                                   SYS_getgid,        SYS_getxattr,      SYS_openat,         SYS_pread64,
                                   SYS_newfstatat,    SYS_shmctl,        SYS_shmat,          SYS_mmap,
                                   SYS_munmap,        SYS_madvise,       SYS_faccessat};
    for (size_t i = 0; i < STINTI_COUNT_OF(needed); i++)
        if (!stinti_may_call(needed[i], 0, 0, 0, 0, 0)) return false;
    return true;
}

/* `program` is NULL for the strict mode. Other threads get the filter in the middle of the call, so it counts
 * from before. */
static long install(const filter_program *program, long number, long first, long second, long third) {
    size_t length = program ? program->length : 0;
    filter *copy = length ? stinti_os_map(sizeof *copy + length * sizeof *copy->code) : NULL;
    const filter *older = newest;
    bool forbade_all = forbids_all;
    if (copy) {
        copy->older = older;
        copy->length = length;
        memcpy(copy->code, program->code, length * sizeof *copy->code);
    }
    STINTI_STORE(newest, copy);
    bool must_stop = !copy || !may_go_on();
    if (must_stop) {
        STINTI_STORE(newest, older);
        stand_by(copy ? FOR_FILTER : FOR_STRICT_MODE);
        STINTI_STORE(newest, copy);
        STINTI_STORE(forbids_all, forbade_all || !copy);
    }
    long result = NEXT_SYSCALL(number, first, second, third, 0, 0, 0);
    if (result != -1) return result;
    int error = errno;
    STINTI_STORE(newest, older);
    STINTI_STORE(forbids_all, forbade_all);
    if (must_stop && may_go_on()) stand_by(NO_STANDBY);
    errno = error;
    return -1;
}

/* libseccomp finds out what the kernel has by calls that must fail. */
static bool is_filter(long address) {
    const filter_program *program = (const filter_program *)address;
    return program && program->code && program->length && program->length <= LONGEST_FILTER;
}

STINTI_INTERPOSE("prctl", int our_prctl(int option, long mode, long address, long fourth, long fifth)) {
    enum { STRICT = 1, FILTER = 2 };
    if (option == PR_SET_SECCOMP && (mode == STRICT || (mode == FILTER && is_filter(address))))
        return (int)install(mode == FILTER ? (const void *)address : NULL, SYS_prctl, option, mode, address);
    return STINTI_NEXT(prctl, our_prctl)(option, mode, address, fourth, fifth);
}

/* It ends in a tail call, since the call may be one that changes the stack. */
STINTI_INTERPOSE("syscall", long our_syscall(long number, long a, long b, long c, long d, long e, long f)) {
    enum { STRICT, FILTER };
    if (number == SYS_prctl && (int)a == PR_SET_SECCOMP) return our_prctl((int)a, b, c, d, e);
    if (number == SYS_seccomp && ((int)a == STRICT ? !(int)b && !c : (int)a == FILTER && is_filter(c)))
        return install((const void *)c, number, a, b, c);
    return NEXT_SYSCALL(number, a, b, c, d, e, f);
}
