/* The names of addresses, against nm and objdump. */
#include "tools.h"

#include <stint/symbols/lookup.h>

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>

#define BUILD "gcc -O2 -fipa-cp-clone -g -fPIC -shared \"$SOURCES\"/library.c "

static stinti_module_names names;

static void open_module(const char *path) { stinti_open_names(&names, &test_arena, path, build_id_of(path)); }
static const char *name_at(uint64_t address) {
    return stinti_name_address(&names, &test_arena, address).symbol;
}

/* Every byte of every function that has a size in `full`. Gives the names, each after a space. */
static const char *check_functions(const char *full,
                                   const char *(*expected)(const char *symbol, uint64_t start)) {
    char *rest = format_text(
        "%s", shell(format_text("nm -S %s | awk 'NF == 4 && $3 ~ /[Tt]/ { print $1, $2, $4 }'", full)));
    const char *all = "";
    for (char *line; *(line = strsep(&rest, "\n")); all = format_text("%s%s", all, line)) {
        uint64_t start = strtoull(line, &line, 16), size = strtoull(line, &line, 16);
        for (uint64_t at = start; at < start + size; at++) CHECK_TEXT(name_at(at), expected(line + 1, start));
    }
    CHECK_CONTAINS(all, " hidden");
    return all;
}

static const char *its_function(const char *symbol, uint64_t start STINTI_UNUSED) {
    return format_text("%.*s", (int)strcspn(symbol, "."), symbol);
}

static const char *only_if_exported(const char *symbol, uint64_t start) {
    return strcmp(symbol, "exported") ? format_text("lib.so+0x%" PRIx64, start) : symbol;
}

static void parts_and_clones_belong_to_their_function(void) {
    shell(BUILD "-freorder-blocks-and-partition -o lib.so");
    open_module("lib.so");
    const char *symbols = check_functions("lib.so", its_function);
    CHECK_CONTAINS(symbols, " exported.cold");
    CHECK_CONTAINS(symbols, " cloned.constprop.0");
}

static void a_stripped_function_is_named_after_its_start(void) {
    static const char *const links[] = {"", "-Wl,--no-eh-frame-hdr"};
    for (size_t i = 0; i < STINTI_COUNT_OF(links); i++) {
        shell(format_text(BUILD "%s -o full.so; rm -f lib.so; strip full.so -o lib.so", links[i]));
        open_module("./lib.so");
        check_functions("full.so", only_if_exported);
    }
}

static void a_debug_link_is_followed_to_the_same_build_only(void) {
    static const char *const links[] = {"-Wl,--build-id", "-Wl,--build-id=none"};
    for (size_t i = 0; i < STINTI_COUNT_OF(links); i++) {
        enter_fresh_folder();
        shell(format_text(BUILD "%s -o full.so; objcopy --only-keep-debug full.so lib.debug;"
                                "objcopy --strip-all --add-gnu-debuglink=lib.debug full.so lib.so",
                          links[i]));
        open_module("lib.so");
        check_functions("full.so", its_function);
        shell("mkdir .debug; mv lib.debug .debug");
        open_module("./lib.so");
        check_functions("full.so", its_function);
        shell(format_text("rm .debug/lib.debug;" BUILD "%s -O1 -o .debug/lib.debug", links[i]));
        open_module("lib.so");
        check_functions("full.so", only_if_exported);
    }
}

static void another_build_gives_no_names(void) {
    shell(BUILD "-Wl,--build-id -o old.so;" BUILD "-Wl,--build-id -O1 -o lib.so; mkfifo pipe");
    uint64_t address = address_of("lib.so", "exported");
    static const char *const paths[] = {"lib.so", "missing", "pipe", "."};
    for (size_t i = 0; i < STINTI_COUNT_OF(paths); i++) {
        stinti_open_names(&names, &test_arena, paths[i], build_id_of("old.so"));
        CHECK_EQUAL(names.status, i ? STINTI_FILE_UNREADABLE : STINTI_FILE_CHANGED);
        CHECK_TEXT(name_at(address), format_text("%s+0x%" PRIx64, paths[i], address));
    }
}

static void libc_has_its_public_names_and_those_of_its_debug_file(void) {
    static const char *const functions[] = {"malloc", "free", "calloc", "puts", "write", "raise", "fopen"};
    void *libc = dlopen("libc.so.6", RTLD_LAZY);
    if (!libc) skip_test("glibc");
    Dl_info module;
    CHECK(dladdr(dlsym(libc, "malloc"), &module));
    open_module(module.dli_fname);
    if (!names.debug_file.bytes.size) skip_test("libc6-dbg");
    for (size_t i = 0; i < STINTI_COUNT_OF(functions); i++)
        CHECK_TEXT(name_at((uintptr_t)dlsym(libc, functions[i]) - (uintptr_t)module.dli_fbase + 1),
                   functions[i]);
    const char *id = shell(format_text("readelf -n %s | sed -n 's/.*Build ID: //p'", module.dli_fname));
    const char *debug = format_text("/usr/lib/debug/.build-id/%.2s/%.38s.debug", id, id + 2);
    CHECK_TEXT(name_at(address_of(debug, "_int_malloc") + 1), "_int_malloc");
}

static void the_vdso_is_read_from_memory(void) {
    void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *function = vdso ? dlsym(vdso, "__vdso_clock_getres") : NULL;
    if (vdso && !function) function = dlsym(vdso, "__kernel_clock_getres");
    if (!function) skip_test("a vDSO");
    stinti_elf elf = stinti_elf_open(stinti_os_vdso());
    for (int round = 0; round < 2; round++) {
        stinti_open_names(&names, &test_arena, "[vdso]", stinti_elf_build_id(&elf));
        CHECK_CONTAINS(name_at((uintptr_t)function - (uintptr_t)elf.bytes.data), "clock_getres");
        stinti_close_names(&names);
    }
}

static void check_stubs(const char *prefix, const char *flags) {
    shell(format_text("rm -f lib.so; %s" BUILD "%s -o lib.so", prefix, flags));
    open_module("lib.so");
    char *rest = format_text(
        "%s", shell(format_text("%sobjdump -d lib.so | sed -n 's/ <\\([a-z_]*@plt\\)>:/ \\1/p'", prefix)));
    CHECK_CONTAINS(rest, "puts@plt");
    for (char *line; *(line = strsep(&rest, "\n"));) {
        uint64_t start = strtoull(line, &line, 16);
        CHECK_TEXT(name_at(start), line + 1);
        CHECK_TEXT(name_at(start + 4), line + 1);
    }
}

static void stubs_are_named_after_their_targets(void) {
    check_stubs("", "");
#ifdef __x86_64__
    check_stubs("", "-fcf-protection -Wl,-z,ibtplt");
#endif
    need("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu");
    check_stubs("aarch64-linux-gnu-", "");
}

/* The header has 16 bits for the number of sections. */
static void a_file_may_have_very_many_sections(void) {
    shell("awk 'BEGIN { for (i = 0; i < 66000; i++) printf \".section s%d, \\\"ax\\\"\\n.long 0\\n\", i;"
          "print \".type last, %function\\nlast: .long 0\" }' | as -o many.o");
    CHECK_CONTAINS(shell("readelf -h many.o"), " 0 (660");
    open_module("many.o");
    CHECK_TEXT(name_at(address_of("many.o", "last")), "last");
    CHECK_EQUAL(stinti_elf_section_named(&names.file, "s65999").size, 8);
}

static void the_lookup_imports_nothing_that_allocates_or_locks(void) {
    const char *imports = shell("gcc -O1 -fno-stack-protector -U_FORTIFY_SOURCE -c \"$SOURCES\"/naming.c;"
                                "nm -u naming.o | awk '{ print $2 }' >imports; cat imports");
    CHECK_CONTAINS(imports, "mmap");
    CHECK_TEXT(
        shell("sed -E '/^(mem(chr|cmp|cpy|set)|str(r?chr|n?cmp|c?spn|len)|stat|open|lseek|close|m(un)?map|"
              "getauxval|pthread_setcancelstate|__errno_location|_GLOBAL_OFFSET_TABLE_)$/d' imports"),
        "");
}

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(parts_and_clones_belong_to_their_function),
                                           NAMED(a_stripped_function_is_named_after_its_start),
                                           NAMED(a_debug_link_is_followed_to_the_same_build_only),
                                           NAMED(another_build_gives_no_names),
                                           NAMED(libc_has_its_public_names_and_those_of_its_debug_file),
                                           NAMED(the_vdso_is_read_from_memory),
                                           NAMED(stubs_are_named_after_their_targets),
                                           NAMED(a_file_may_have_very_many_sections),
                                           NAMED(the_lookup_imports_nothing_that_allocates_or_locks),
                                           NO_MORE};
    return run_tests(argc, argv, tests, NULL);
}
