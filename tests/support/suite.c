/* Runs each test in a process and a folder of its own. */
#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PASSED = 0, FAILED = 1, SKIPPED = 77 };

const char *this_program;
static char **scenario_words;
static int scenario_word_count;

const char *scenario_argument(int index) { return index < scenario_word_count ? scenario_words[index] : ""; }

void skip_test(const char *needs) {
    printf("skipped: needs %s\n", needs);
    fflush(stdout);
    _exit(SKIPPED);
}

static const named_function *find_function(const named_function *table, const char *name) {
    for (; table && table->name; table++)
        if (!strcmp(table->name, name)) return table;
    FAIL("nothing is named %s", name);
}

static void clean_environment(void) {
    static const char *const prefixes[] = {"STINT_",     "SLURM_",   "PMI_",   "PMIX_",
                                           "OMPI_COMM_", "NO_COLOR", "COLUMNS"};
    for (size_t p = 0; p < STINTI_COUNT_OF(prefixes); p++) {
        for (size_t i = 0; environ[i];) {
            const char *entry = environ[i++];
            if (strncmp(entry, prefixes[p], strlen(prefixes[p])) != 0 || !strchr(entry, '=')) continue;
            unsetenv(format_text("%.*s", (int)strcspn(entry, "="), entry));
            i = 0;
        }
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static const char *test_folder;

void enter_fresh_folder(void) {
    char *folder = format_text("%s/XXXXXX", test_folder);
    CHECK(mkdtemp(folder) && !chdir(folder));
}

static int run_test(const named_function *test) {
    const char *temporary = getenv("TMPDIR"), *seed = getenv("TEST_SEED");
    char *folder = format_text("%s/stint-test-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
    test_folder = mkdtemp(folder);
    CHECK(test_folder);
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        enter_fresh_folder();
        seed_random(seed ? strtoull(seed, NULL, 10) : 0);
        test->function();
        fflush(stdout);
        _exit(PASSED);
    }
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    if (WIFSIGNALED(status)) printf("%s\n", strsignal(WTERMSIG(status)));
    int result = !status ? PASSED : WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED ? SKIPPED : FAILED;
    printf("%-7s %s\n", result == PASSED ? "ok" : result == SKIPPED ? "skipped" : "FAILED", test->name);
    return result;
}

static int worse(int a, int b) { return a == FAILED || b == PASSED ? a : b; }

int run_tests(int argc, char **argv, const named_function *tests, const named_function *scenarios) {
    static char path[4096];
    CHECK(readlink("/proc/self/exe", path, sizeof path - 1) > 0);
    this_program = path;
    if (argc > 2 && !strcmp(argv[1], "--scenario")) {
        scenario_words = argv + 3;
        scenario_word_count = argc - 3;
        find_function(scenarios, argv[2])->function();
        return 0;
    }
    int result = PASSED;
    clean_environment();
    if (argc == 1)
        for (; tests->name; tests++) result = worse(result, run_test(tests));
    else if (!strcmp(argv[1], "--list"))
        for (; tests->name; tests++) puts(tests->name);
    else
        for (int i = 1; i < argc; i++) result = worse(result, run_test(find_function(tests, argv[i])));
    return result;
}
