#!/bin/sh
# The instructions of one start and stop, with the loop around them. Unlike times, they are the same on every
# processor. Usage: instructions.sh PROGRAM, which prints "LAPS|TARGET|NAME" after each call of counted_batch,
# and then "|NAME" of an earlier case if that is to be taken off.
set -eu
command -v valgrind >/dev/null || { echo 'skipped: needs valgrind' && exit; }
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
valgrind -q --tool=callgrind --toggle-collect=counted_batch --dump-after=counted_batch \
    --callgrind-out-file="$folder/counts" "$@" count >"$folder/cases"
printf '%-36s %12s %8s\n' 'One start and stop' instructions target
awk -F '|' -v counts="$folder/counts" '{
    while ((getline line <(counts "." NR)) > 0) if (sub(/^totals: /, "", line)) each = line / $1
    counted[$3] = each -= counted[$4]
    printf "%-36s %12.1f %8s%s\n", $3, each, $2 ? $2 : "", ($2 && each > $2) ? "  missed" : ""
}' "$folder/cases"
