#!/bin/sh
# What <stint/calls.h> costs: an empty call, and a real program, beside gprof and uftrace.
# Usage: calls.sh INCLUDE_FOLDER [COMPILER]. It needs uftrace and libstb-dev.
sources=$(cd "$(dirname "$0")" && pwd) include=$(cd "$1" && pwd) cc=${2:-cc}
. "$sources/../script.sh"
needs uftrace uftrace --version
needs libstb-dev $cc -E "$sources/round_trip.c"
export STINT_OUTPUT=none

# The compiler is split into words on purpose.
build() { $cc -O2 -I"$include" "$@" -lm; }
traced() { uftrace record --no-libcall --no-event -d trace "$@"; }
# row NAME FIGURE BASELINE [TARGET]
row() {
    awk -v name="$1" -v figure="$2" -v base="$3" -v target="${4:-}" 'BEGIN {
        verdict = (target != "" && figure / base > target + 0) ? "  missed" : ""
        printf "%-44s %9.1f %8.2f %8s%s\n", name, figure, figure / base, target, verdict
    }'
}
# owned_up NAME PLAIN_MS VARIABLE...: the overhead that the report states, against what the round trip gained.
owned_up() {
    name=$1 base=$2
    shift 2
    for _ in 1 2 3 4 5 6 7; do
        echo "$(env STINT_OUTPUT=p.json "$@" ./stint 512) $(grep -m 1 -o '"overhead": *[0-9]*' p.json | tr -dc 0-9)"
    done | sort -n | awk -v name="$name" -v base="$base" 'NR == 1 {
        ratio = $2 / 1e6 / ($1 * 1000 - base)
        verdict = (ratio > 1.3 || ratio < 0.7) ? "  missed" : ""
        printf "%-44s %9.1f %8.2f %8s%s\n", name, $2 / 1e6, ratio, "1 +- 0.3", verdict
    }'
}

echo '#include <stint/calls.h>' >calls.c
build -c calls.c
build -finstrument-functions -c "$sources/empty.c"
build empty.o calls.o -o empty_stint
build empty.o -o empty_bare

STINT_THROTTLE=0 "$sources/../regions/instructions.sh" ./empty_stint
printf '%-44s %9s %8s %8s\n' 'One call of an empty function' ns ratio target
full=$(best 7 env STINT_THROTTLE=0 ./empty_stint 100)
reads=${full#* } full=${full% *}
traced=$(best 7 traced ./empty_bare 20 | cut -d ' ' -f 1)
row 'Two bare counter reads' "$reads" "$reads"
row 'stint, every lap measured' "$full" "$reads" 1.3
row '  against uftrace' "$full" "$traced" 0.5
row 'stint, throttled' "$(best 7 ./empty_stint 100 | cut -d ' ' -f 1)" "$reads"
row 'stint, excluded' "$(best 7 env STINT_EXCLUDE=empty ./empty_stint 100 | cut -d ' ' -f 1)" "$reads"
row 'stint, switched off' "$(best 7 env STINT_ENABLED=0 ./empty_stint 100 | cut -d ' ' -f 1)" "$reads"
row 'uftrace record' "$traced" "$reads"

# gprof does not see inlined functions and the hooks do, so only without inlining do all count the same calls.
for inlining in -fno-inline -finline-functions; do
    build "$inlining" "$sources/round_trip.c" -o plain
    build "$inlining" -pg "$sources/round_trip.c" -o gprof
    build "$inlining" -finstrument-functions -c "$sources/round_trip.c"
    build round_trip.o calls.o -o stint
    build round_trip.o -o hooked
    milliseconds() { best 7 "$@" 512 | awk '{ print $1 * 1000 }'; }
    plain=$(milliseconds ./plain)
    printf '\n%-44s %9s %8s\n' "Image round trip, -O2 $inlining" ms slowdown
    row 'Not profiled' "$plain" "$plain"
    row 'gprof' "$(milliseconds ./gprof)" "$plain"
    row 'stint' "$(milliseconds ./stint)" "$plain"
    owned_up '  stated overhead, against the real one' "$plain"
    row 'stint, every lap measured' "$(milliseconds env STINT_THROTTLE=0 ./stint)" "$plain"
    owned_up '  stated overhead, against the real one' "$plain" STINT_THROTTLE=0
    row 'uftrace record' "$(milliseconds traced ./hooked)" "$plain"
done
