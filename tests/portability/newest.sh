#!/bin/sh
# newest.sh gcc|clang: the newest release of that compiler has nothing to say of the headers, in C or C++.
root=$(cd "$(dirname "$0")/../.." && pwd)
. "$root/tests/support/check.sh"
. "$root/tests/portability/compilers.sh"
compiler=$compilers/$1/bin/$1 everything=$root/tests/headers/everything.c
needs "$compiler" "$1, from conda-forge"

compile() { expect_status 0 "$compiler" $warnings -I"$root/include" "$@"; }

(cd "$root/include" && ls stint/*.h stint/compat/gptl.h) | sed '/mpi/d; s/.*/#include <&>/' >together.c
for language in '-std=c11' '-x c++ -std=c++11' '-x c++ -std=c++26'; do
    compile $language -ffast-math -fsyntax-only together.c "$everything"
done
compile -ffast-math -DSTINT_DISABLE -fsyntax-only together.c "$everything"
compile -O2 -ffast-math "$root/tests/portability/fast_math.c" -pthread -o program
expect_status 0 ./program
expect_text out nan
