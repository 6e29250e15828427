#!/bin/sh
# Two static functions of one name, in files of one name, linked in either order.
# Usage: namesakes.sh STINT COMPILER LIBRARY...
stint=$1 compiler=$2
shift 2
. "$(dirname "$0")/../support/check.sh"

for part in disk:0 net:50000; do
    name=${part%:*}
    mkdir "$name"
    echo "#include <unistd.h>
        static void setup(void) { usleep(${part#*:}); }
        __attribute__((no_instrument_function)) void $name(void) { setup(); }" >"$name/init.c"
    "$compiler" -finstrument-functions -c "$name/init.c" -o "$name.o"
done
echo 'void disk(void), net(void); int main(void) { disk(); net(); return 0; }' >main.c
"$compiler" -finstrument-functions main.c disk.o net.o "$@" -pthread -ldl -o old
"$compiler" -finstrument-functions main.c net.o disk.o "$@" -pthread -ldl -o new
for build in old new; do STINT_OUTPUT=$build.json "./$build"; done

expect_status 0 "$stint" diff --format csv old.json new.json
expect_text out '"main > setup [init.c]",namesake'
expect_text out '"main > setup [init.c] [2]",namesake'
