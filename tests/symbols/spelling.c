/* Labels for the symbols of C++, Fortran and Rust, against binutils' c++filt. */
#include "tools.h"

#include "common/spelling.h"

#include <stdlib.h>

static const char *spell(const char *symbol) { return spell_symbol(&test_arena, symbol); }

/* Without parameters, c++filt gives no result type either. It has the rest of the label in its full text. */
static size_t check_every_function(const char *listing) {
    shell(format_text(
        "%s | awk '$2 ~ /^[TtWi]$/ && $3 ~ /^_Z/ { sub(/[.@].*/, \"\", $3); print $3 }' >symbols", listing));
    char *symbols = format_text("%s", read_file("symbols")),
         *names = format_text("%s", shell("c++filt -i -p <symbols")),
         *texts = format_text("%s", shell("c++filt -i <symbols"));
    size_t count = 0;
    for (const char *symbol; *(symbol = strsep(&symbols, "\n")); count++) {
        const char *name = strsep(&names, "\n"), *text = strsep(&texts, "\n"), *label = spell(symbol);
        failure_context = symbol;
        if (symbol[2] == 'T' || symbol[2] == 'G') { /* "virtual thunk to ...", whose role goes last */
            CHECK(strrchr(label, '[') && !strstr(label, " to ") && !strstr(label, " for "));
            CHECK_CONTAINS(text, format_text("%.*s", (int)(strrchr(label, '[') - label - 1), label));
            continue;
        }
        CHECK_TEXT(format_text("%.*s", (int)strlen(name), label), name);
        CHECK_CONTAINS(text, label);
        CHECK(label[strlen(name)] == '(' || !strcmp(text, symbol));
        CHECK_TEXT(spell(label), label);
    }
    return count;
}

/* $SPELLED_LIBRARY names another. */
static void every_label_of_libstdcxx_begins_with_the_name(void) {
    need("g++", "g++");
    const char *library = getenv("SPELLED_LIBRARY");
    CHECK(check_every_function(format_text("nm -D %s", library ? library : system_library("libstdc++.so"))) >
          3000);
}

static void every_label_of_templates_begins_with_the_name(void) {
    need("g++", "g++");
    CHECK(check_every_function("g++ -std=c++11 -c \"$SOURCES\"/templates.cpp; nm templates.o") > 500);
}

static void labels_are_as_people_write_them(void) {
    static const char *const cases[][2] = {
        {"_ZN4mesh4pickIiEEPFvdET_", "mesh::pick<int>(int)"},
        {"_ZZNKR4mesh4cell5localEvENKUlT_E_clIiEEDaS1_",
         "mesh::cell::local() const &::{lambda(auto:1)#1}::operator()<int>(int) const"},
        {"_ZNK4mesh4cell4growEd", "mesh::cell::grow(double) const"},
        {"_ZThn16_N5shape4drawEv", "shape::draw() [non-virtual thunk]"},
        {"_Z5solvei._omp_fn.0", "solve(int)._omp_fn.0"},
        {"_Znwm@plt", "operator new(unsigned long)@plt"},
        {"_Z6helperv [parse.cpp]", "helper() [parse.cpp]"},
        {"__clover_module_MOD_exchange", "clover_module::exchange"},
        {"__clover_module_MOD_exchange._omp_fn.1", "clover_module::exchange._omp_fn.1"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"_ZN3std2rt10lang_start28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE",
         "std::rt::lang_start::{{closure}}"},
        {"_ZN70_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u20$as$u20$core..ops..drop..Drop$GT$"
         "4drop17h0123456789abcdefE",
         "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop"}};
    need("g++", "g++");
    for (size_t i = 0; i < STINTI_COUNT_OF(cases); i++) CHECK_TEXT(spell(cases[i][0]), cases[i][1]);
}

static void other_text_stays(void) {
    static const char *const texts[] = {"",    "i",      "solve_",  "__libc_start_main", "libz.so.1+0x2f0",
                                        "_Zx", "_ZN99a", "___MOD_", "a region.cold"};
    for (size_t i = 0; i < STINTI_COUNT_OF(texts); i++) CHECK_TEXT(spell(texts[i]), texts[i]);
}

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(every_label_of_libstdcxx_begins_with_the_name),
                                           NAMED(every_label_of_templates_begins_with_the_name),
                                           NAMED(labels_are_as_people_write_them), NAMED(other_text_stays),
                                           NO_MORE};
    return run_tests(argc, argv, tests, NULL);
}
