#!/bin/sh
# To a compiler that is neither gcc nor clang, every public header is plain ISO C or C++ that does nothing.
# Usage: other_compiler.sh SOURCE_FOLDER COMPILER
source=$1 compiler=$2
# shellcheck source=tests/support/check.sh
. "$source/tests/support/check.sh"

# The few headers that any compiler has, without this one's extensions.
mkdir standard
echo 'typedef unsigned long size_t;
#define NULL 0' >standard/stddef.h
echo 'typedef long int64_t; typedef unsigned long uint64_t;
#define INT64_MIN (-0x7fffffffffffffff - 1)
#define UINT64_C(number) number##ul' >standard/stdint.h
echo 'typedef int MPI_Comm; int MPI_Barrier(MPI_Comm);
#define MPI_SUCCESS 0
#define MPI_VERSION 3' >standard/mpi.h
sed -i '1i #pragma once' standard/*.h
: >standard/stdbool.h

(cd "$source/include" && printf '#include <%s>\n' stint/*.h stint/compat/*.h) >program.c
cat "$source/tests/headers/strict.c" >>program.c
echo 'int main(void) { return GPTLstart("a") || !step(1); }' >>program.c

for language in c c++; do
    [ $language = c ] || "$compiler" -x c++ -fsyntax-only /dev/null 2>/dev/null || continue
    plainly=$([ $language = c ] || echo -fno-exceptions)
    for mode in -DSTINT_DISABLE -DSTINT_QUIET -DSTINT_IMPLEMENTATION; do
        expect_status 0 "$compiler" -x $language -std=${language}11 -E -P -undef -D_MSC_VER=1930 -D_WIN64 -nostdinc \
            -Istandard -I"$source/include" $mode program.c -o plain
        [ $mode = -DSTINT_DISABLE ] || expect_equal "$(grep -c 'pragma message.*measures nothing' plain)" 1
        grep -v -e 'pragma message' -e 'pragma once' plain >plain.txt
        expect_no_text plain.txt __
        expect_no_text plain.txt pragma
    done
    expect_status 0 "$compiler" -x $language -std=${language}11 -pedantic-errors ${plainly:+"$plainly"} plain.txt -o program
    expect_status 0 ./program
    expect_equal "$(cat out err)" ''
done
