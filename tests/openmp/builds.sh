#!/bin/sh
# Builds subject.c with one compiler and runtime, and checks its trees.
# Usage: builds.sh TREES TOOLCHAIN LIBRARY...
sources=$(cd "$(dirname "$0")" && pwd) trees=$1 toolchain=$2
shift 2
. "$sources/../support/check.sh"

case $toolchain in
gcc) compile='gcc -O2' link=gcc package='gcc and libgomp' ;;
gxx) compile='g++ -O0 -xc++' link=g++ package='g++ and libgomp' ;;
clang) compile='clang -O2' link=clang package='clang and libomp-dev' ;;
mixed) compile='gcc -O1 -DRUNTIME_IGNORES_DETACH' link=clang package='clang and libomp-dev' ;;
esac
can_link "$package" $link -fopenmp
needs "${compile%% *}" "${compile%% *}"
[ $link != clang ] || export SUBJECT_HAS_LIBOMP=1

$compile -fopenmp -DSTINT_EXTERN -I"$sources/../../include" -c "$sources/subject.c"
$link -fopenmp subject.o -Wl,-u,ompt_start_tool "$@" -o subject
SUBJECT=$PWD/subject "$trees"
