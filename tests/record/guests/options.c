/* For the sanitizers' tests. */
const char *__asan_default_options(void); /* NOLINT(bugprone-reserved-identifier) */
const char *__asan_default_options(void) {
    return "detect_leaks=0";
} /* NOLINT(bugprone-reserved-identifier) */
