#!/bin/sh
# Under a project's own flags, neither the headers nor their macros have a warning, and the project keeps its own.
# Usage: warnings.sh SOURCE_FOLDER gcc|clang
source=$1 compiler=$2
# shellcheck source=tests/support/check.sh
. "$source/tests/support/check.sh"
needs "$compiler" "$compiler"
can_link "a C++ compiler beside $compiler" "$compiler" -x c++ -c

# flags_for LANGUAGE: all that the compiler has, but for those about older standards and mere information.
flags_for() {
    if [ "$compiler" = clang ]; then
        echo '-Weverything -Wno-c++98-compat -Wno-c++98-compat-pedantic -Wno-padded -Wno-used-but-marked-unused'
        return
    fi
    for class in common "$1"; do "$compiler" --help="warnings,$class"; done | awk '$1 ~ /^-W[^=<]*[^-=]$/ { print $1 }' |
        grep -vxE -- '-W(system-headers|traditional.*|c90-c99-compat|c99-c11-compat|c\+\+-compat|long-long|abi.*)' |
        grep -vxE -- '-W(padded|aggregate-return|namespaces|templates|effc\+\+|error.*|fatal-errors|suggest-.*|inline)' |
        grep -vE -- '-W(analyzer|stack-protector|chkp|hsa|unsafe-loop|vector-operation)'
}

printf '#include <stint/%s>\n' calls.h heap.h stacks.h openmp.h compat/gptl.h >opt_in.c
cat >late.c <<'END'
#include <stint/stint.h>
STINT_BUNDLE(timer, wall_clock);
void work(void);
void late(void);
void late(void) {
    work();
    STINT_SCOPE(timer, "after a statement");
    work();
    STINT_FUNCTION(timer);
    work();
}
END
printf '#include <stint/stint.h>\nint unused(void);\nint unused(void) { int forgotten; return 0; }\n' >own.c

for standard in c11 c++11 c++20; do
    language=${standard%??}
    # shellcheck disable=SC2046 # a word for each flag
    set -- -x "$language" -std="$standard" -I"$source/include" $(flags_for "$language")
    for mode in -DSTINT_EXTERN -DSTINT_DISABLE; do
        expect_status 0 "$compiler" "$@" "$mode" -O2 -c "$source/tests/headers/strict.c" late.c
        expect_equal "$(cat err)" ''
    done
    [ "$standard" != c++11 ] || continue
    expect_status 0 "$compiler" "$@" -fsyntax-only opt_in.c
    expect_equal "$(cat err)" ''
    expect_status 0 "$compiler" "$@" -DSTINT_EXTERN -fsyntax-only own.c
    expect_text err forgotten
done
