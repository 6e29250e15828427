#!/bin/sh
# In a program that others wrote, every function has as many calls as gprof counts.
# Usage: gprof.sh STINT
sources=$(cd "$(dirname "$0")" && pwd) stint=$1
. "$sources/../support/check.sh"
needs gcc gcc
needs gprof binutils
echo '#include <stb/stb_image.h>' | gcc -E - >/dev/null 2>&1 || skip libstb-dev

program=$sources/../../bench/calls/round_trip.c
gcc -pg "$program" -lm -o with_gprof
gcc -finstrument-functions -I"$sources/../../include" "$program" "$sources/hooks.c" -lm -pthread -o with_stint
expect_status 0 ./with_gprof 128
expect_status 0 env STINT_OUTPUT=p.json ./with_stint 128

# The call graph's own line for a function has "calls+recursive calls". gprof does not see who calls main.
gprof -b -q with_gprof gmon.out |
    awk '/^\[/ && NF == 7 { split($5, calls, "+"); print $6, calls[1] + calls[2] }' | sort >theirs
"$stint" report -o p.csv p.json
tr -d '"' <p.csv | awk -F , 'NR > 1 && $4 != "main" { calls[$4] += $6 } END { for (f in calls) print f, calls[f] }' |
    sort >ours
[ "$(wc -l <theirs)" -gt 80 ] || fail "gprof found few functions: $(cat theirs)"
diff theirs ours || fail "the counts differ"
