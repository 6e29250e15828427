#!/bin/sh
# Code of two ABI versions in one process, even in one module, shares no runtime and writes a file each.
# Usage: mismatch.sh SOURCE_FOLDER COMPILER STINT
source=$1 compiler=$2 stint=$3
. "$source/tests/support/check.sh"

programs=$source/tests/host/programs
expect_status 0 "$compiler" -I"$source/include" -DSTINTI_ABI_VERSION=998 -DHAS_LIBRARY -c "$programs/loader.c"
expect_status 0 "$compiler" -I"$source/include" -DSTINTI_ABI_VERSION=999 -D_GNU_SOURCE -fPIC -c "$programs/module.c"
expect_status 0 "$compiler" -shared module.o -pthread -o libmodule.so

# check PROGRAM'S_FILE LIBRARY'S_FILE INPUT...
check() {
    own=$1 other=$2
    shift 2
    rm -f p*.json
    expect_status 0 "$compiler" "$@" -pthread -ldl -o program
    expect_status 0 env STINT_OUTPUT=p.json ./program
    expect_equal "$(cat err)" ''
    expect_status 0 "$stint" report "$own"
    grep -q '^main  *1 ' out || fail "$own lacks the program's region: $(cat out)"
    expect_no_text out backlog
    expect_status 0 "$stint" report "$other"
    grep -q '^  part  *1 ' out || fail "$other lacks the library's regions: $(cat out)"
    expect_text out backlog
}

check p.json p.v999.json loader.o ./libmodule.so
check p.json p.v999.json loader.o module.o
check p.v998.json p.json module.o loader.o
