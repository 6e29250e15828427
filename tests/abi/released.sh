# A library that was built with the first release runs and reports in a program of today, and the reverse.
# Usage: released.sh SOURCE_FOLDER COMPILER STINT
source=$1 compiler=$2 stint=$3
. "$source/tests/support/check.sh"
needs git git
git -C "$source" archive 4528989 include >old.tar 2>/dev/null || skip "the project's git history"
mkdir old && tar -xf old.tar -C old
ln -s "$source" new

programs=$source/tests/host/programs
for release in old new; do
    expect_status 0 "$compiler" -D_GNU_SOURCE -I$release/include -fPIC -c "$programs/module.c" -o $release.o
    expect_status 0 "$compiler" -shared $release.o -pthread -o lib$release.so
    expect_status 0 "$compiler" -DHAS_LIBRARY -I$release/include -c "$programs/loader.c" -o ${release}_main.o
done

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
    expect_status 0 "$stint" report "$other"
    grep -q '^  part  *1 ' out && grep -q backlog out || fail "$other lacks the library's regions: $(cat out)"
}

version=$(sed -n 's/.*abi_version.\([0-9]*\).*/\1/p' "$source/tests/abi/pinned.txt")
check p.json p.v1.json new_main.o ./libold.so
check p.json p.v1.json new_main.o old.o
check "p.v$version.json" p.json old.o new_main.o
check p.json "p.v$version.json" old_main.o ./libnew.so
