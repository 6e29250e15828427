#!/bin/sh
# A broken invariant ends one of stint's tests, and a user's build has no trace of the assertions.
# Usage: assertions.sh SOURCE_FOLDER COMPILER COMPILED_LIBRARY
source=$1 compiler=$2 library=$3
# shellcheck source=tests/support/check.sh
. "$source/tests/support/check.sh"

cat >broken.c <<'END'
#include <stint/stint.h>
STINT_BUNDLE(timer, wall_clock);
int main(void) {
    timer lap = timer_start("a");
    timer_stop(&lap);
    ((stinti_node *)lap.stinti_its_lap.owner)->depth += 7;
    STINT_SCOPE(timer, "a");
}
END
set -- -DSTINT_EXTERN -I"$source/include" broken.c "$library" -pthread -ldl
expect_status 0 "$compiler" "$@" -DSTINTI_CHECKED -o checked
! ./checked 2>err || fail 'the broken tree went unnoticed'
expect_text err 'assertion failed: '
expect_status 0 "$compiler" "$@" -o released
expect_status 0 ./released
expect_no_text released 'assertion failed'
