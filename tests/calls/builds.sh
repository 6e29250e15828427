#!/bin/sh
# Builds the instrumented programs with one toolchain, and checks their trees.
# Usage: builds.sh TREES TOOLCHAIN [TEST...]
sources=$(cd "$(dirname "$0")" && pwd) trees=$1 toolchain=$2
shift 2
. "$sources/../support/check.sh"

cxx='' flags='' levels=-O2
case $toolchain in
gcc) cc=gcc cxx=g++ package=g++ levels='-O0 -O2' ;;
clang) cc=clang cxx=clang++ package=clang levels='-O0 -O2' flags=-D_FORTIFY_SOURCE=2 ;;
sanitized)
    cc=gcc package=gcc levels=-O1 flags='-fsanitize=address,undefined -fno-sanitize-recover=all'
    export SUBJECT_IS_SANITIZED=1
    ;;
musl) cc=musl-gcc package=musl-tools flags=-static levels=-Os ;;
aarch64)
    cc=aarch64-linux-gnu-gcc package=gcc-aarch64-linux-gnu flags=-static
    needs qemu-aarch64 qemu-user
    export SUBJECT_EMULATOR=qemu-aarch64
    ;;
esac
needs "${cxx:-$cc}" "$package"

# The lists of flags are split into words on purpose.
flags="$flags -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -finstrument-functions -pthread"
build() { "$@" $flags -I"$sources/../../include"; }
build $cc -std=c11 -O1 -c "$sources/hooks.c"
for level in $levels; do
    echo "$cc $level"
    for name in calling jumping; do
        build $cc $level -D_GNU_SOURCE -DSTINT_EXTERN "$sources/$name.c" hooks.o -o $name
    done
    [ -z "$cxx" ] || build $cxx $level -std=c++11 -DSTINT_EXTERN "$sources/throwing.cpp" hooks.o -o throwing
    SUBJECTS=$PWD "$trees" "$@"
done
