#!/bin/sh
# What <stint/openmp.h> adds to an empty parallel section, for each thread. The target is 200 ns.
# Usage: openmp.sh INCLUDE_FOLDER
sources=$(cd "$(dirname "$0")" && pwd) include=$(cd "$1" && pwd)
. "$sources/../script.sh"
needs valgrind valgrind --version
needs 'clang and libomp-dev' clang -fopenmp "$sources/sections.c"
export STINT_OUTPUT=profile.json OMP_PROC_BIND=true

echo '#include <stint/openmp.h>' | cc -O2 -I"$include" -xc -c - -o measure.o

# Those of 2,000 sections, without the start and the report.
instructions() {
    for sections in 4000 2000; do
        OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive KMP_BLOCKTIME=0 valgrind --tool=callgrind --callgrind-out-file=counts \
            "$1" $sections 2>&1 | sed -n 's/.*Collected : //p'
    done | { read -r more && read -r fewer && echo $((more - fewer)); }
}

for cc in gcc clang; do
    $cc -O2 -fopenmp "$sources/sections.c" -o plain
    $cc -O2 -fopenmp "$sources/sections.c" measure.o -o measured
    for case in '1 active 100000' '2 active 20000' '2 passive 4000'; do
        set -- $case
        export OMP_NUM_THREADS="$1" OMP_WAIT_POLICY="$2"
        plain=$(best 3 ./plain "$3") measured=$(best 3 ./measured "$3")
        gain=$(((measured - plain) / $1))
        printf '%-5s  %s threads, %-7s  %6s ns plain  %6s ns measured  %5s ns a thread%s\n' \
            $cc "$1" "$2" "$plain" "$measured" $gain "$([ $gain -le 200 ] || echo '  missed')"
    done
    printf '%-5s  %s instructions a thread\n' $cc $((($(instructions ./measured) - $(instructions ./plain)) / 4000))
done
