#!/bin/sh
# The time to compile one instrumented file, its size, and what STINT_DISABLE leaves of it.
# Usage: compile.sh COMPILER SOURCE_FOLDER
set -eu
compiler=$1 source=$2 program=$2/examples/first.c include=$2/include
first_release=4528989
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# milliseconds INCLUDE OBJECT FLAG...
milliseconds() {
    headers=$1 object=$folder/$2.o start=$(date +%s%N)
    shift 2
    "$compiler" -O2 -I"$headers" "$@" -c "$program" -o "$object"
    echo $((($(date +%s%N) - start) / 1000000))
}

least() { sort -n | head -n 1; }
best_milliseconds() { for _ in 1 2 3; do milliseconds "$include" other "$@"; done | least; }
bytes() { size "$folder/$1.o" | awk 'NR == 2 { print $1 }'; }
ratio() { awk "BEGIN { printf \"%.2f\", $1 / $2 }"; }
instructions() { "$compiler" -O2 -I"$include" "$@" -S -o - | grep -c '^[[:space:]][a-z]'; }

# The two take turns, so that both meet the same load.
git -C "$source" archive -o "$folder/released.tar" $first_release include && tar -xf "$folder/released.tar" -C "$folder"
for _ in 1 2 3 4 5; do
    milliseconds "$include" plain >>"$folder/plain"
    if [ -d "$folder/include" ]; then milliseconds "$folder/include" released >>"$folder/released"; fi
done
time=$(least <"$folder/plain")

printf 'Compiling one file at -O2    %6d ms  (target 1000)\n' "$time"
printf '  with STINT_EXTERN          %6d ms  (target 100)\n' "$(best_milliseconds -DSTINT_EXTERN)"
printf '  with STINT_IMPLEMENTATION  %6d ms\n' "$(best_milliseconds -DSTINT_IMPLEMENTATION)"
printf 'Its code and constants       %6d bytes\n' "$(bytes plain)"
if [ -d "$folder/include" ]; then
    printf 'Against the first release: %s times as long, %s times as large  (target 1.10 for both)\n' \
        "$(ratio "$time" "$(least <"$folder/released")")" "$(ratio "$(bytes plain)" "$(bytes released)")"
else
    echo 'Against the first release: skipped, since that needs the git history'
fi
grep -v -e STINT_ -e stint.h "$program" >"$folder/plain.c"
printf 'Instructions with STINT_DISABLE %d, and without stint %d\n' \
    "$(instructions -DSTINT_DISABLE "$program")" "$(instructions "$folder/plain.c")"
