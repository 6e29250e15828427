#!/bin/sh
# The time to compile one instrumented file, and what STINT_DISABLE leaves of it.
# Usage: compile.sh COMPILER SOURCE_FOLDER
set -eu
compiler=$1 program=$2/examples/first.c include=$2/include
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# best_milliseconds FLAG...
best_milliseconds() {
    for _ in 1 2 3 4 5; do
        start=$(date +%s%N)
        "$compiler" -O2 -I"$include" "$@" -c "$program" -o "$folder/first.o"
        echo $((($(date +%s%N) - start) / 1000000))
    done | sort -n | head -n 1
}

instructions() { "$compiler" -O2 -I"$include" "$@" -S -o - | grep -c '^[[:space:]][a-z]'; }

printf 'Compiling one file at -O2    %5d ms  (target 1000)\n' "$(best_milliseconds)"
printf '  with STINT_EXTERN          %5d ms  (target 100)\n' "$(best_milliseconds -DSTINT_EXTERN)"
printf '  with STINT_IMPLEMENTATION  %5d ms\n' "$(best_milliseconds -DSTINT_IMPLEMENTATION)"
grep -v -e STINT_ -e stint.h "$program" >"$folder/plain.c"
printf 'Instructions with STINT_DISABLE %d, and without stint %d\n' \
    "$(instructions -DSTINT_DISABLE "$program")" "$(instructions "$folder/plain.c")"
