#!/bin/sh
# A change of stacks upsets no unwinder, sanitizer or valgrind.
root=$(cd "$(dirname "$0")/../.." && pwd)
. "$root/tests/support/check.sh"
needs clang clang
needs valgrind valgrind
needs setarch util-linux
needs qemu-aarch64 qemu-user
can_link 'gcc-aarch64-linux-gnu and libc6-dev-arm64-cross' aarch64-linux-gnu-gcc -static
can_link libasan gcc -fsanitize=address

# check RUNNER COMPILER FLAG...
check() {
    runner=$1
    shift
    "$@" -DSTINTI_SHOW_WARNINGS -Wall -Wextra -Werror -I"$root/include" "$root/tests/portability/stacks.c" -pthread -o program
    expect_status 0 $runner ./program
    expect_equal "$(cat out)" 40
}

check 'valgrind --error-exitcode=1' gcc -O2
expect_no_text err 'switching stacks'
check env clang -O2 -DSTINT_POSIX
check "setarch $(uname -m) -R" gcc -fsanitize=address
expect_equal "$(cat err)" ''
check qemu-aarch64 aarch64-linux-gnu-gcc -O2 -static
