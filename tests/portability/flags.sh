#!/bin/sh
# flags.sh PACKAGES COMPILER FLAG...: the direct system calls and the assembly work in a program built so.
root=$(cd "$(dirname "$0")/../.." && pwd)
. "$root/tests/support/check.sh"
can_link "$@"
needs setarch util-linux
shift

"$@" -DSTINTI_SHOW_WARNINGS -Wall -Wextra -Werror -I"$root/include" "$root/tests/portability/system_calls.c" -pthread -o program
ln -s profile.json link.json
# Older sanitizers cannot start in a widely randomised address space.
expect_status 143 env STINT_OUTPUT=link.json,stderr STINT_VIEW=tree,flat,summary STINT_SIGNALS=1 STINT_SAMPLE=1ms \
    setarch "$(uname -m)" -R ./program
expect_text err 'signal 15'
expect_no_text err Sanitizer
expect_text profile.json '"after the spike"'
