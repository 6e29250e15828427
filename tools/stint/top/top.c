/* `stint top`: its options, its loop and its exit status. */
#include "top.h"

#include "../common/amount.h"
#include "../common/message.h"
#include "../common/output.h"
#include "screen.h"
#include "view.h"

#include <getopt.h>
#include <strings.h>

static const char help[] =
    "Usage: stint top [OPTION]... FILE\n"
    "Follow a running program through its checkpoint file.\n"
    "\n"
    "It shows the time between the last two checkpoints: each region's calls, share\n"
    "and percentiles, the memory with its trend, and the stacks that ran or grew.\n"
    "A terminal is redrawn, and q quits. A pipe gets a block for each interval, until\n"
    "the program ends.\n"
    "\n"
    "Options:\n"
    "  -n, --count N      stop after N intervals, or when none is to be expected\n"
    "      --sort COLUMN  calls, share, self (default), p50, p99, p999 or max\n"
    "      --metric NAME  the counter that the figures are of (default: wall_clock),\n"
    "                     or the one value to show\n"
    "      --follow       never stop waiting for the file, or for the next run\n"
    "  -h, --help         show this help\n"
    "\n"
    "Examples:\n"
    "  STINT_OUTPUT=app.json STINT_CHECKPOINT=1s ./app &\n"
    "  stint top app.json\n"
    "  stint top --count 60 --sort p99 app.json >minute.txt\n";

enum { LOOK_EVERY_MS = 20, SECONDS_FOR_RESTART = 3, SECONDS_FOR_FILE = 10, STACKS_SHOWN = 5, GO_ON = -1 };

typedef struct {
    follower watch;
    view_options view;
    output_file output;
    uint32_t count, intervals; /* `count` is 0 without a limit */
    bool follows, has_screen, has_printed;
} session;

static void print_block(session *top, bool is_whole) {
    stinti_buffer *out = &top->output.buffer;
    top->view.width = output_page_width(&top->output);
    if (top->has_printed) stinti_put_char(out, '\n');
    (is_whole ? put_view : put_state)(out, &top->watch, &top->view);
    stinti_flush(out);
    top->has_printed = true;
}

static size_t count_lines(const char *text) {
    size_t lines = 0;
    for (; *text; text++) lines += *text == '\n';
    return lines;
}

/* Shows as many rows as the window has room for. */
static void redraw(session *top) {
    static char bytes[1 << 20];
    screen_size size;
    if (!hold_screen(&size)) return;
    view_options view = top->view;
    view.width = size.width;
    view.regions = size.height;
    view.stacks = size.height / 8 + 1;
    view.has_keys = true;
    for (;;) {
        stinti_buffer text = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
        put_view(&text, &top->watch, &view);
        size_t lines = count_lines(stinti_buffer_text(&text));
        if (lines <= size.height || (view.regions == 1 && !view.stacks)) break;
        /* Only half of the excess, because a row can take two lines. */
        int64_t fewer = (int64_t)view.regions - (int64_t)(lines - size.height + 1) / 2;
        if (view.regions > view.stacks && view.regions > 1)
            view.regions = (size_t)stinti_max(fewer, stinti_max((int64_t)view.stacks, 1));
        else
            view.stacks--;
    }
    draw_screen(&top->output.buffer, size, bytes);
}

static void sort_by_key(view_options *view, int key) {
    if (key == KEY_LEFT || key == '<') view->sort = (view->sort + COLUMNS - 1) % COLUMNS;
    if (key == KEY_RIGHT || key == '>') view->sort = (view->sort + 1) % COLUMNS;
    for (interval_column i = 0; i < COLUMNS; i++)
        if (key == top_columns[i].key) view->sort = i;
}

/* The status to end with, or GO_ON. */
static int verdict(const session *top) {
    const follower *watch = &top->watch;
    int64_t waited = (monotonic_time() - watch->state_since) / SECOND;
    if (top->output.buffer.error) return STATUS_TROUBLE;
    if (top->count && top->intervals == top->count) return STATUS_OK;
    if (top->follows || (top->has_screen && !top->count) || watch->state == PROGRAM_RUNNING) return GO_ON;
    /* The file may be an earlier run's, which the program that has just been started will replace. */
    if (watch->state == PROGRAM_ENDED || watch->state == PROGRAM_GONE)
        return waited < SECONDS_FOR_RESTART ? GO_ON : STATUS_OK;
    int64_t patience = watch->state == FILE_STALE ? SECONDS_FOR_RESTART : SECONDS_FOR_FILE;
    return top->count && waited >= patience ? STATUS_TROUBLE : GO_ON;
}

static int follow(session *top, news found) {
    int64_t drawn = 0;
    for (int key = KEY_NONE;; found = look(&top->watch)) {
        top->intervals += found == NEW_INTERVAL;
        if (!top->has_screen) {
            if (found) print_block(top, found == NEW_INTERVAL);
        } else if (found || key != KEY_NONE || monotonic_time() - drawn > SECOND) {
            redraw(top);
            drawn = monotonic_time();
        }
        int status = verdict(top);
        if (status != GO_ON) return status;
        key = wait_for_key(LOOK_EVERY_MS);
        if (key == 'q' || key == 'Q' || key == KEY_HANG_UP) return STATUS_OK;
        sort_by_key(&top->view, key);
    }
}

static int run_session(session *top) {
    news first = look(&top->watch);
    if (top->watch.state == FILE_UNREADABLE) {
        complain("%s", top->watch.error);
        return STATUS_TROUBLE;
    }
    open_output(&top->output, NULL);
    top->view.colour = output_takes_colour(&top->output);
    top->has_screen = open_screen();
    int status = follow(top, first);
    close_screen();
    /* What was asked for is not to vanish with the screen. */
    if (top->has_screen && top->count) print_block(top, true);
    if (!close_output(&top->output)) return STATUS_TROUBLE;
    if (status != STATUS_OK) complain("no checkpoint came to %s; --follow waits for ever", top->watch.path);
    return status;
}

static bool parse_column(const char *text, interval_column *column) {
    for (*column = 0; *column < COLUMNS; ++*column)
        if (!strcasecmp(text, top_columns[*column].name) || !strcasecmp(text, top_columns[*column].title))
            return true;
    return false;
}

int top_command(int argc, char **argv) {
    enum { SORT = 256, METRIC, FOLLOW };
    static const struct option options[] = {{"count", required_argument, NULL, 'n'},
                                            {"sort", required_argument, NULL, SORT},
                                            {"metric", required_argument, NULL, METRIC},
                                            {"follow", no_argument, NULL, FOLLOW},
                                            {"help", no_argument, NULL, 'h'},
                                            {NULL, 0, NULL, 0}};
    const char *metric = NULL;
    session top = {.view = {.sort = COLUMN_SELF, .stacks = STACKS_SHOWN}};
    for (int option; (option = getopt_long(argc, argv, ":hn:", options, NULL)) != -1;) {
        switch (option) {
        case 'n':
            if (parse_count(optarg, &top.count)) break;
            return complain_of_usage("top", "--count takes a whole number from 1 up, not '%s'", optarg);
        case SORT:
            if (parse_column(optarg, &top.view.sort)) break;
            return complain_of_usage(
                "top", "--sort takes calls, share, self, p50, p99, p999 or max, not '%s'", optarg);
        case METRIC:
            metric = optarg;
            break;
        case FOLLOW:
            top.follows = true;
            break;
        case 'h':
            return print_text(help);
        default:
            return complain_of_option("top", option, argv);
        }
    }
    if (optind != argc - 1 || !*argv[optind] || !strcmp(argv[optind], "-"))
        return complain_of_usage("top", "name one file: the program's STINT_OUTPUT");
    begin_following(&top.watch, argv[optind]);
    top.watch.metric = metric;
    int status = run_session(&top);
    end_following(&top.watch);
    return status;
}
