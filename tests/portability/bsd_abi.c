/* The POSIX back end declares what _POSIX_C_SOURCE hides. This compiles only if each matches the real one. */
#include <stint/stint.h>

#if defined(__APPLE__) || defined(__FreeBSD__)

#include <dlfcn.h>
#include <sys/sysctl.h>
#ifdef __APPLE__
#include <libproc.h>
#else
#include <sys/user.h>
#endif

#define EQUAL(ours, real) STINTI_STATIC_ASSERT((long)(ours) == (long)(real), #real)
#define SAME(name) EQUAL(STINTI_##name, name)
#define SAME_FIELD_AFTER(skipped, ours, field, real, real_field)          \
    EQUAL((skipped) + offsetof(ours, field), offsetof(real, real_field)); \
    EQUAL(sizeof(((ours *)0)->field), sizeof(((real *)0)->real_field))
#define SAME_FIELD(...) SAME_FIELD_AFTER(0, __VA_ARGS__)
#define SAME_COUNT(field, real_field) \
    SAME_FIELD_AFTER(2 * sizeof(struct timeval), stinti_rusage_counts, field, struct rusage, real_field)

SAME(MAP_ANON);
EQUAL(STINTI_RTLD_NOLOAD_NODELETE, RTLD_NOLOAD | RTLD_NODELETE);
SAME_COUNT(max_resident, ru_maxrss);
SAME_COUNT(minor_faults, ru_minflt);
SAME_COUNT(major_faults, ru_majflt);
SAME_COUNT(voluntary_switches, ru_nvcsw);
SAME_COUNT(involuntary_switches, ru_nivcsw);

#ifdef __APPLE__
SAME(CLOCK_UPTIME_RAW);
SAME(PROC_PIDTASKINFO);
EQUAL(sizeof(stinti_task_info), sizeof(struct proc_taskinfo));
SAME_FIELD(stinti_task_info, mapped, struct proc_taskinfo, pti_virtual_size);
SAME_FIELD(stinti_task_info, resident, struct proc_taskinfo, pti_resident_size);
#else
SAME(RUSAGE_THREAD);
SAME(SIGTRAP);
SAME(SIGXCPU);
SAME(SIGXFSZ);
SAME(SA_ONSTACK);
SAME(SA_RESETHAND);
SAME(SA_SIGINFO);
SAME(SS_ONSTACK);
SAME(SS_DISABLE);
SAME(CTL_KERN);
SAME(KERN_PROC);
SAME(KERN_PROC_PID);
EQUAL(sizeof(stinti_process_info), sizeof(struct kinfo_proc));
SAME_FIELD(stinti_process_info, mapped, struct kinfo_proc, ki_size);
SAME_FIELD(stinti_process_info, resident_pages, struct kinfo_proc, ki_rssize);
EQUAL(sizeof(stinti_signal_stack), sizeof(stack_t));
SAME_FIELD(stinti_signal_stack, ss_size, stack_t, ss_size);
SAME_FIELD(stinti_signal_stack, ss_flags, stack_t, ss_flags);
#endif

#endif
