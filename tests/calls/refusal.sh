#!/bin/sh
# On a processor whose frames stint does not know, <stint/calls.h> says so, and hand-written regions still work.
sources=$(cd "$(dirname "$0")" && pwd)
. "$sources/../support/check.sh"
needs powerpc64le-linux-gnu-gcc gcc-powerpc64le-linux-gnu
needs qemu-ppc64le qemu-user

cat >program.c <<'END'
#include <stint/calls.h>
STINT_BUNDLE(timer, wall_clock);
static void solve(void) { STINT_SCOPE(timer, "by hand"); }
int main(void) { solve(); }
END
expect_status 0 powerpc64le-linux-gnu-gcc -static -pthread -Wall -Werror -finstrument-functions \
    -I"$sources/../../include" program.c -o program
expect_text err 'measures no functions here'
expect_status 0 qemu-ppc64le ./program
expect_text err 'measures no functions here: it needs x86-64 or AArch64'
expect_text err 'by hand'
expect_no_text err solve
