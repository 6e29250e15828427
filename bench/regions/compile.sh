#!/bin/sh
# The time to compile one instrumented file, in C and in C++, its size, and what STINT_DISABLE leaves of it.
# Usage: compile.sh COMPILER SOURCE_FOLDER
set -eu
compiler=$1 include=$2/include program=$2/examples/first.c
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# C++ wants a cast on calloc's result. The bare file is the same program without stint.
sed 's/= calloc/= (double *)calloc/' "$program" >"$folder/marked.c"
grep -v -e STINT_ -e stint.h "$folder/marked.c" >"$folder/bare.c"

# milliseconds LANGUAGE FILE FLAG...: the best of three.
milliseconds() {
    language=$1 file=$folder/$2.c best=
    shift 2
    for _ in 1 2 3; do
        start=$(date +%s%N)
        "$compiler" -O2 -I"$include" -x "$language" "$@" -c "$file" -o "$folder/$language.o" || return
        took=$((($(date +%s%N) - start) / 1000000))
        [ "${best:-$took}" -lt $took ] || best=$took
    done
    echo "$best"
}

# row TITLE NOTE FILE FLAG...
row() {
    title=$1 note=$2
    shift 2
    in_c=$(milliseconds c "$@")
    in_cxx=$(milliseconds c++ "$@" 2>/dev/null) || in_cxx=-
    printf '%-44s %7s %7s  %s\n' "$title" "$in_c" "$in_cxx" "$note"
}

instructions() { "$compiler" -O2 -I"$include" "$@" -S -o - | grep -c '^[[:space:]][a-z]'; }

printf '%-44s %7s %7s\n' 'Milliseconds to compile at -O2' C C++
row 'Without stint' '' bare
row 'Each file of a split build (STINT_EXTERN)' '(target 150)' marked -DSTINT_EXTERN
row 'Its runtime, once (STINT_IMPLEMENTATION)' '' marked -DSTINT_IMPLEMENTATION
row 'A plain include' '' marked
size "$folder/c.o" | awk 'NR == 2 { print "A plain include has " $1 " bytes of code and constants in C" }'
printf 'Instructions with STINT_DISABLE %d, and without stint %d\n' \
    "$(instructions -DSTINT_DISABLE "$folder/marked.c")" "$(instructions "$folder/bare.c")"
