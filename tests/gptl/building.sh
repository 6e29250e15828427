#!/bin/sh
# Builds a GPTL program with nothing but the include path. Arguments: the kind of build, and the C compiler.
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../support/check.sh"
cc=$2

build() {
    "$@" -DSTINTI_SHOW_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -I"$here/../../include/stint/compat"
}

run() {
    expect_status 0 ./a.out
    grep -q '^    solve  *1 ' timing.000000 || fail "solve is not inside total: $(cat timing.000000)"
}

case $1 in
plain)
    build "$cc" -std=c11 -fPIC -shared -fvisibility=hidden "$here/part.c" -o libpart.so
    build "$cc" -std=c11 "$here/program.c" "$PWD/libpart.so"
    run
    expect_equal "$(cat out err)" ""

    build "$cc" -std=c11 -DWITH_STINT "$here/program.c" "$PWD/libpart.so"
    run
    expect_text err solve

    rm timing.000000
    build "$cc" -std=c11 -O2 -DSTINT_DISABLE "$here/program.c" "$here/part.c"
    expect_status 0 ./a.out
    [ ! -e timing.000000 ] || fail "a disabled build wrote a report"
    expect_no_text a.out stinti_
    ;;
cxx_openmp)
    needs "${CXX:-c++}" g++
    echo 'int main() {}' >empty.cpp
    "${CXX:-c++}" -fopenmp empty.cpp 2>/dev/null || skip libomp-dev
    build "$cc" -std=c11 -c "$here/part.c"
    build "${CXX:-c++}" -std=c++11 -fopenmp part.o -x c++ "$here/program.c"
    run
    # The threads came in the order 0, 3, 2, 1, and thread 1 is the slow one.
    grep -q '^#   work  *4 .* thread 1 ' timing.000000 ||
        fail "thread 1 is not the slowest of four: $(cat timing.000000)"
    expect_no_text timing.000000 '# work'
    ;;
*) fail "no such build: $1" ;;
esac
