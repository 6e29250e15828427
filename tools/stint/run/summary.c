/* The command as a whole, as `time -v` would give it, and then its processes. */
#include "summary.h"

#include <stint/format/label.h>
#include <stint/format/number.h>

#include <signal.h>

enum { COMMAND_WIDTH = 70 };

static void put_command(stinti_buffer *out, const stinti_texts *command) {
    char bytes[4096];
    stinti_buffer line = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    for (size_t i = 0; i < command->count; i++) {
        if (i) stinti_put_char(&line, ' ');
        stinti_put(&line, command->items[i]);
    }
    const char *text = stinti_buffer_text(&line);
    if (stinti_put_label_part(out, text, 0, COMMAND_WIDTH) < stinti_label_width(text)) stinti_put(out, "...");
}

static const char *signal_name(int signal) {
#define NAME(signal) [signal] = #signal
    static const char *const names[] = {NAME(SIGHUP),  NAME(SIGINT),    NAME(SIGQUIT), NAME(SIGILL),
                                        NAME(SIGTRAP), NAME(SIGABRT),   NAME(SIGBUS),  NAME(SIGFPE),
                                        NAME(SIGKILL), NAME(SIGUSR1),   NAME(SIGSEGV), NAME(SIGUSR2),
                                        NAME(SIGPIPE), NAME(SIGALRM),   NAME(SIGTERM), NAME(SIGXCPU),
                                        NAME(SIGXFSZ), NAME(SIGVTALRM), NAME(SIGPROF), NAME(SIGSYS)};
#undef NAME
    return (size_t)signal < STINTI_COUNT_OF(names) && names[signal] ? names[signal] : strsignal(signal);
}

static void put_ending(stinti_buffer *out, const watch_result *result) {
    stinti_put_phrase(out, result->signal ? ": killed by signal $n (" : ": exit status $n\n",
                      result->signal ? result->signal : result->status, 0);
    if (!result->signal) return;
    stinti_put(out, signal_name(result->signal));
    stinti_put(out, ")\n");
}

void put_run_report(stinti_buffer *out, const stinti_profile *profile, const watch_result *result) {
    const int64_t *totals = result->totals;
    int64_t cpu = totals[TOTAL_USER] + totals[TOTAL_SYSTEM];
    bool alone = profile->processes->list.count == 1 && profile->processes->list.items[0].exact;
    stinti_put(out, "stint: ");
    put_command(out, &profile->run.command);
    put_ending(out, result);
    stinti_put_phrase(out, "  wall      $t\n  cpu       $t, ", result->wall, cpu);
    stinti_put_share(out, cpu, result->wall);
    stinti_put_phrase(out, " of wall: $t user, $t system\n", totals[TOTAL_USER], totals[TOTAL_SYSTEM]);
    stinti_put_phrase(out, alone ? "  peak RSS  $b\n" : "  peak RSS  $b in one process, $b in all together\n",
                      profile->memory.peak, profile->processes->peak.rss);
    stinti_put_phrase(out, "  faults    $e minor, $e major\n", totals[TOTAL_MINOR_FAULTS],
                      totals[TOTAL_MAJOR_FAULTS]);
    stinti_put_phrase(out, "  switches  $e voluntary, $e involuntary\n", totals[TOTAL_VOLUNTARY_SWITCHES],
                      totals[TOTAL_INVOLUNTARY_SWITCHES]);
    stinti_put_phrase(out, "  read      $b, $b from storage\n", totals[TOTAL_READ_CHARS],
                      totals[TOTAL_READ_BYTES]);
    stinti_put_phrase(out, "  written   $b, $b to storage\n", totals[TOTAL_WRITTEN_CHARS],
                      totals[TOTAL_WRITTEN_BYTES]);
    put_processes_text(out, profile);
    for (size_t i = 0; i < profile->run.notes.count; i++) {
        stinti_put_label(out, profile->run.notes.items[i]);
        stinti_put_char(out, '\n');
    }
}
