/* The options of `stint run`, and where its report goes. */
#include "run.h"

#include "../common/amount.h"
#include "../common/message.h"
#include "../common/output.h"
#include "../common/pages.h"
#include "../report/formats.h"
#include "jobs.h"
#include "regions.h"
#include "summary.h"

#include <getopt.h>
#include <inttypes.h>
#include <strings.h>
#include <unistd.h>

enum { MOST_OUTPUTS = 8, GO_ON = -1, SHORTEST_INTERVAL = 100000 };

static const char help[] =
    "Usage: stint run [OPTION]... [--] COMMAND [ARGUMENT]...\n"
    "Run a command, and report the time and memory of it and all its descendants.\n"
    "\n"
    "  -o, --output FILE    write there instead of to stderr: .json is a profile,\n"
    "                       .html a page, and so on as for stint report; any other\n"
    "                       name gets text. %p is the command's pid, %h the host.\n"
    "                       May be repeated, and may be stderr or stdout\n"
    "  -j, --jobs N         sum the peaks of the N largest jobs: the worst that -jN\n"
    "                       can do (default: as many as ran at once)\n"
    "  -m, --memory SIZE    find the largest -j that fits in SIZE, such as 16GiB\n"
    "                       (default: the available memory, or the cgroup's limit)\n"
    "      --watch METHOD   auto   poll, and trace exits where that is safe (default)\n"
    "                       poll   never use ptrace\n"
    "                       trace  follow every process, however short; set-uid\n"
    "                              programs such as sudo then gain no privileges\n"
    "      --interval TIME  between polls (default: 10ms, more if all cores are busy)\n"
    "  -h, --help           show this help\n"
    "\n"
    "Examples:\n"
    "  stint run -- ./app                     time, peak memory, faults and I/O\n"
    "  stint run --memory 16GiB -- make -j8   the largest jobs, and the -j that fits\n"
    "  stint run -o build.json -- ninja       a profile for stint report and diff\n"
    "\n"
    "As a compiler launcher it measures every compilation, however short:\n"
    "  mkdir profiles\n"
    "  make -j8 CXX=\"stint run -o $PWD/profiles/%p.json -- g++\"\n"
    "  stint report --jobs 8 profiles\n"
    "\n"
    "Exit status: the command's, or 128+N if signal N killed it; 127 if it was not\n"
    "found, 126 if it could not be run, and 2 for bad usage or unwritable output.\n";

typedef struct {
    watch_request watch;
    jobs_question question;
    const char *outputs[MOST_OUTPUTS];
    size_t output_count;
} run_options;

static bool parse_method(const char *text, watch_method *method) {
    for (*method = WATCH_AUTO; *method < WATCH_MIXED; ++*method)
        if (!strcasecmp(text, watch_method_names[*method])) return true;
    return false;
}

static int take_option(run_options *options, int option, int argc, char **argv) {
    char words[VALUE_ROOM];
    const char *amount = option == 'm' || option == 'i' ? value_with_unit(argc, argv, words) : NULL;
    switch (option) {
    case 'o':
        if (options->output_count == MOST_OUTPUTS)
            return complain_of_usage("run", "-o can be given at most %d times", MOST_OUTPUTS);
        options->outputs[options->output_count++] = optarg;
        return GO_ON;
    case 'j':
        return ask_jobs(&options->question, "run", optarg) ? GO_ON : STATUS_TROUBLE;
    case 'm':
        return ask_memory(&options->question, "run", amount) ? GO_ON : STATUS_TROUBLE;
    case 'w':
        if (parse_method(optarg, &options->watch.method)) return GO_ON;
        return complain_of_usage("run", "--watch takes auto, poll or trace, not '%s'", optarg);
    case 'i':
        if (parse_amount(amount, STINT_NANOSECONDS, &options->watch.interval) &&
            options->watch.interval >= SHORTEST_INTERVAL && options->watch.interval < INT64_MAX / 2)
            return GO_ON;
        return complain_of_usage("run", "--interval takes a time from 100us up, such as 5ms, not '%s'",
                                 amount);
    case 'h':
        return print_text(help);
    default:
        return complain_of_option("run", option, argv);
    }
}

/* Gives GO_ON, or the status to end with. */
static int parse_options(run_options *options, int argc, char **argv) {
    static const struct option known[] = {{"output", required_argument, NULL, 'o'},
                                          {"jobs", required_argument, NULL, 'j'},
                                          {"memory", required_argument, NULL, 'm'},
                                          {"watch", required_argument, NULL, 'w'},
                                          {"interval", required_argument, NULL, 'i'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    /* The '+' leaves the options after the command's name to the command. */
    for (int option; (option = getopt_long(argc, argv, "+:o:j:m:h", known, NULL)) != -1;) {
        int status = take_option(options, option, argc, argv);
        if (status != GO_ON) return status;
    }
    if (optind == argc) return complain_of_usage("run", "name a command to run");
    if (!options->output_count) options->outputs[options->output_count++] = "stderr";
    options->watch.command = argv + optind;
    return GO_ON;
}

#ifdef __linux__

static void expand_path(stinti_buffer *out, const char *pattern, int64_t pid, unsigned repeat) {
    char text[256] = "";
    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || !at[1] || !strchr("ph%", at[1])) {
            stinti_put_char(out, *at);
        } else if (*++at == 'p') {
            snprintf(text, sizeof text, repeat ? "%" PRId64 "-%u" : "%" PRId64, pid, repeat);
            stinti_put(out, text);
        } else {
            stinti_put(out, *at == 'h' && !gethostname(text, sizeof text - 1) ? text : "%");
        }
    }
}

/* A long build reuses pids, and must not lose the earlier profile. */
static const char *choose_path(char path[PATH_MAX + 2], const char *pattern, int64_t pid) {
    char previous[PATH_MAX + 2] = "";
    for (unsigned repeat = 0;; repeat++) {
        stinti_buffer out = stinti_buffer_on(path, PATH_MAX + 2, NULL, NULL);
        expand_path(&out, pattern, pid, repeat);
        if (access(stinti_buffer_text(&out), F_OK) || !strcmp(path, previous)) return path;
        memcpy(previous, path, out.size + 1);
    }
}

static bool write_report(const char *output, const stinti_profile *profile) {
    static output_file file;
    char path[PATH_MAX + 2];
    if (!open_output(&file, choose_path(path, output, profile->run.pid))) return false;
    output_format format = format_of_path(output);
    bool is_text = format == FORMAT_TEXT || format == NO_FORMAT;
    if (is_text) put_run_report(&file.buffer, profile);
    if (is_text || put_in_format(&file.buffer, format, profile, STINTI_NO_COMPONENT))
        return close_output(&file);
    abandon_output(&file);
    return false;
}

/* A file that fails after all is replaced by stderr. A failed stderr leaves the command's status alone. */
static int write_reports(const run_options *options, const stinti_profile *profile, int status) {
    bool lost = false, shown = false;
    for (size_t i = 0; i < options->output_count; i++) {
        bool written = write_report(options->outputs[i], profile);
        shown |= is_standard_error(options->outputs[i]);
        lost |= !written && !is_standard_error(options->outputs[i]);
    }
    if (lost && !shown) write_report("stderr", profile);
    return lost && !status ? STATUS_TROUBLE : status;
}

static int measure(const run_options *options) {
    char path[PATH_MAX + 2];
    for (size_t i = 0; i < options->output_count; i++)
        if (!can_write_output(choose_path(path, options->outputs[i], getpid()))) return STATUS_TROUBLE;
    limit_source source;
    int64_t limit = find_memory_limit("", &source);
    stinti_profile profile;
    watch_result result;
    stinti_profile_init(&profile, &system_pages);
    if (watch_command(&options->watch, &profile, &result)) {
        profile.processes->jobs.memory = limit;
        profile.processes->jobs.memory_source = source;
        describe_run(&profile, &result);
        settle_processes(&profile, &options->question);
        if (profile.arena.exhausted) complain("out of memory: the report is incomplete");
        result.status = write_reports(options, &profile, result.status);
    }
    stinti_profile_release(&profile);
    return result.status;
}

#else

static int measure(const run_options *options) {
    complain("cannot watch %s: 'stint run' needs Linux; its profiles can be read on any system",
             options->watch.command[0]);
    return STATUS_TROUBLE;
}

#endif

int run_command(int argc, char **argv) {
    run_options options = {0};
    int status = parse_options(&options, argc, argv);
    return status == GO_ON ? measure(&options) : status;
}
