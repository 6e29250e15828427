#!/bin/sh
# A processor that has only the POSIX back end, and no atomic instructions for single bytes.
root=$(cd "$(dirname "$0")/../.." && pwd)
. "$root/tests/support/check.sh"
. "$root/tests/portability/compilers.sh"
can_link 'gcc-riscv64-linux-gnu and libc6-dev-riscv64-cross' riscv64-linux-gnu-gcc -static
needs qemu-riscv64 qemu-user

# -pthread would bring in libatomic.
expect_status 0 riscv64-linux-gnu-gcc $warnings -I"$root/include" "$root/tests/headers/everything.c" -static -o program
expect_status 0 qemu-riscv64 ./program
grep -q '^  caught ' err || fail "no report: $(cat err)"
