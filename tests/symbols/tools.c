#include "tools.h"

#include <stint/os/os.h>

#include <stdlib.h>

stinti_arena test_arena = {&stinti_os_pages, NULL, NULL, false};

void need(const char *command, const char *package) {
    if (!have_command(command)) skip_test(package);
}

const char *shell(const char *command) {
    need("gcc", "gcc");
    need("nm", "binutils");
    outcome run = RUN("SOURCES=" SOURCES, "LC_ALL=C", "sh", "-ec", command);
    if (run.status) FAIL("%s: %s", command, run.err);
    return run.out;
}

uint64_t address_of(const char *file, const char *symbol) {
    uint64_t address = strtoull(shell(format_text("nm '%s' | awk '$3 == \"%s\"'", file, symbol)), NULL, 16);
    CHECK(address);
    return address;
}

stinti_bytes build_id_of(const char *file) {
    const char *digits = shell(format_text("readelf -n '%s' | sed -n 's/.*Build ID: //p'", file));
    size_t size = strlen(digits) / 2;
    char *bytes = STINTI_NEW(&test_arena, char, size);
    for (size_t i = 0; i < size; i++) bytes[i] = (char)strtol(format_text("%.2s", digits + 2 * i), NULL, 16);
    return stinti_bytes_at(bytes, size);
}

const char *system_library(const char *name) {
    return shell(format_text("gcc -print-file-name=%s | tr -d '\\n'", name));
}
