/* The command shares our process group and terminal. Signals are taken in turn, so there is no handler. */
#include "launch.h"

#include "../watch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* What the child can still touch between telling its size and exec: a few stretches of libc. */
enum { LAST_TOUCHES = 192 << 10 };

/* With stderr closed, a new descriptor would take its number, and a message would land in it. */
static bool open_pipe(int ends[2]) {
    if (pipe2(ends, O_CLOEXEC)) return false;
    for (int i = 0; i < 2; i++) {
        int high = fcntl(ends[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(ends[i]);
        ends[i] = high;
    }
    return ends[0] >= 0 && ends[1] >= 0;
}

/* execvp's own search would draw more of libc into the child. Gives `name` if it finds nothing. */
static const char *find_program(const char *name) {
    static char path[PATH_MAX];
    struct stat file;
    const char *folder = strchr(name, '/') ? NULL : getenv("PATH");
    for (size_t length; folder; folder = folder[length] ? folder + length + 1 : NULL) {
        length = strcspn(folder, ":");
        snprintf(path, sizeof path, "%.*s%s/%s", (int)length, folder, length ? "" : ".", name);
        if (!stat(path, &file) && S_ISREG(file.st_mode) && !access(path, X_OK)) return path;
    }
    return name;
}

__attribute__((noreturn)) static void become_command(const char *program, char **command, int gate,
                                                     const sigset_t *mask, launch_report *report) {
    struct rusage usage;
    char go;
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
    if (read(gate, &go, 1) != 1) _exit(STATUS_CANNOT_EXECUTE);
    sigprocmask(SIG_SETMASK, mask, NULL);
    getrusage(RUSAGE_SELF, &usage);
    report->inherited_peak = (int64_t)usage.ru_maxrss * 1024 + LAST_TOUCHES;
    execvp(program, command);
    if (program != command[0]) execvp(command[0], command); /* a later one on the PATH may run */
    report->error = errno;
    _exit(report->error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE);
}

bool prepare_launch(launch *child, char **command) {
    int gate[2];
    sigset_t all, mask;
    struct sigaction on_child;
    launch_report *report =
        mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (report == MAP_FAILED || !open_pipe(gate)) return false;
    report->inherited_peak = INT64_MAX; /* for a child that is killed before it gets to exec */
    const char *program = find_program(command[0]);
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &mask);
    /* While SIGCHLD is ignored, there is no status to wait for. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    *child = (launch){.pid = fork(), .gate = gate[1], .report = report};
    if (child->pid < 0) return false;
    close(child->pid ? gate[0] : gate[1]);
    if (child->pid) return true;
    sigaction(SIGCHLD, &on_child, NULL);
    become_command(program, command, gate[0], &mask, report);
}

void open_gate(launch *child) {
    if (write(child->gate, "", 1) != 1) kill(child->pid, SIGKILL);
    close(child->gate);
}

static bool is_terminal_stop(int signal) {
    return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

/* The terminal signals the whole process group, except that a hangup goes to the session's leader alone. */
static bool has_reached_command(const siginfo_t *signal) {
    int number = signal->si_signo;
    if (signal->si_code != SI_KERNEL) return false;
    if (number == SIGHUP || number == SIGCONT) return getsid(0) != getpid();
    return number == SIGINT || number == SIGQUIT || number == SIGWINCH || is_terminal_stop(number);
}

void await_signal(launch *child, int64_t timeout) {
    sigset_t all;
    siginfo_t signal;
    sigfillset(&all);
    const struct timespec time = {(time_t)(timeout / 1000000000), (long)(timeout % 1000000000)};
    int number = sigtimedwait(&all, &signal, &time);
    bool is_own = number == SIGCHLD || (number == SIGPIPE && signal.si_pid == getpid());
    if (number < 0 || is_own) return;
    if (is_terminal_stop(number) || number == SIGCONT) child->asked_to_stop = number != SIGCONT;
    if (has_reached_command(&signal)) return;
    if (signal.si_code == SI_QUEUE)
        sigqueue(child->pid, number, signal.si_value);
    else
        kill(child->pid, number);
}

static bool owns_terminal(void) {
    int terminal = open("/dev/tty", O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (terminal < 0) return false;
    bool foreground = tcgetpgrp(terminal) == getpgrp();
    close(terminal);
    return foreground;
}

/* Whoever stops the command alone will continue it alone, and would leave us stopped. */
void follow_stop(launch *child, int signal) {
    sigset_t one, pending;
    sigpending(&pending);
    bool asked = child->asked_to_stop || sigismember(&pending, SIGTSTP) || sigismember(&pending, SIGTTIN) ||
                 sigismember(&pending, SIGTTOU);
    if (!asked && !(is_terminal_stop(signal) && owns_terminal())) return;
    child->asked_to_stop = false;
    sigemptyset(&one);
    sigaddset(&one, signal);
    raise(signal);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}
