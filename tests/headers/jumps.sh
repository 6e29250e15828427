#!/bin/sh
# A jump into a scope would end one that never began, so it does not compile. A jump out of one does.
# Usage: jumps.sh SOURCE_FOLDER COMPILER
source=$1 compiler=$2
# shellcheck source=tests/support/check.sh
. "$source/tests/support/check.sh"

# compile STATUS BODY
compile() {
    printf '#include <stint/stint.h>\nSTINT_BUNDLE(t, wall_clock);\nint f(int k) { %s }\n' "$2" >jump.c
    expect_status "$1" "$compiler" -DSTINT_EXTERN -I"$source/include" -fsyntax-only jump.c
}

for scope in 'STINT_SCOPE(t, "a");' 'STINT_FUNCTION(t);' 'STINT_SCOPE_AT(t, 0, "a");' 'STINT_SCOPE_EVERY(t, "a", 8);' \
    'STINT_SCOPE_ASYNC(t, "a");'; do
    for body in "if (k) goto out; $scope k++; out: return k;" "switch (k) { case 0: k++; $scope default: k--; } return k;"; do
        compile 1 "$body"
        expect_text err jump
        expect_text err STINT_
    done
    compile 0 "again: { $scope if (k--) goto again; if (k) goto out; } out: return k;"
done
