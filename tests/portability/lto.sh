#!/bin/sh
# lto.sh COMPILER: a program of two files and a plugin, each optimised as a whole, still share one tree.
root=$(cd "$(dirname "$0")/../.." && pwd)
. "$root/tests/support/check.sh"

programs=$root/tests/host/programs
compile="$1 -flto -fvisibility=hidden -Werror -DSTINTI_SHOW_WARNINGS -Wall -Wextra"
link="$compile -pthread -s -Wl,--gc-sections"
[ "$1" = gcc ] && link="$link -flto=2" || link="$link -fuse-ld=lld"
can_link "$1, with lld for clang" $link

$compile -O1 -I"$root/include" -fPIC -c "$programs/module.c"
$compile -O0 -I"$root/include" -DHAS_LIBRARY -c "$programs/loader.c"
$link -O1 -shared module.o -o plugin.so &
plugin=$!
$link -O2 loader.o module.o -ldl -o program
wait $plugin

expect_status 0 env STINT_SAMPLE=1ms ./program ./plugin.so ./plugin.so
expect_equal "$(grep -c ', pid ' err)" 1
for row in 'main  *1 ' '  library  *1 ' '  plugin  *2 ' '    part  *2 ' '  unload  *2 ' 'unload  *1 '; do
    grep -q "^$row" err || fail "no row matches '$row': $(cat err)"
done
