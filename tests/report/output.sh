#!/bin/sh
# Where `stint report` puts its output, and what it leaves behind when it cannot.
stint=$1
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../support/check.sh"
cp "$here/minimal.json" p.json

# The extension picks the format, in any letter case, and --format overrides it.
expect_status 0 "$stint" report -o a.txt -o a.JSON -o a.html -o a.csv -o a.folded -o a.pprof -o plain p.json
expect_text a.txt '900 ns'
expect_text plain '900 ns'
expect_text a.JSON '"format": "stint"'
expect_text a.html '</html>'
expect_text a.csv ',900,'
expect_text a.folded 'main 300'
expect_equal "$(od -An -tx1 -N2 a.pprof)" ' 1f 8b'
expect_status 0 "$stint" report -o a.trace.json "$here/../fuzz/cases/every_key.json"
expect_text a.trace.json traceEvents
expect_status 0 "$stint" report --format csv -o b.txt p.json
cmp a.csv b.txt
expect_status 2 "$stint" report -o a.svg p.json
expect_text err .folded

# Links stay links, even to a file that is not there yet, and a file keeps its mode.
mkdir real
ln -s real/first link.txt
ln -s second real/first
expect_status 0 "$stint" report -o link.txt p.json
[ -L link.txt ] && [ -L real/first ] || fail 'a link was replaced'
chmod 640 real/second
expect_status 0 "$stint" report -o link.txt p.json
expect_equal "$(stat -c %a real/second)" 640
cmp a.txt real/second
ln -s loop.txt loop.txt
expect_status 2 "$stint" report -o loop.txt p.json

# Streams, pipes and devices are written in place.
echo before >log
"$stint" report -o /dev/stdout p.json >>log
"$stint" report -o - p.json >>log
expect_equal "$(cat log)" "$(echo before && cat a.txt a.txt)"
expect_status 0 "$stint" report -o stdout -o stderr p.json
cmp a.txt out
cmp a.txt err
mkfifo pipe
cat pipe >piped &
expect_status 0 "$stint" report -o pipe p.json
wait
cmp a.txt piped
status=0
"$stint" report p.json >/dev/full 2>err || status=$?
expect_equal "$status" 2
expect_text err 'No space left'

# A write that fails half way, or a conversion that has nothing to write, leaves the older file whole.
echo old >old.html
expect_status 2 sh -c 'trap "" XFSZ; ulimit -f 1; exec "$0" report -o old.html p.json' "$stint"
expect_text err 'cannot write old.html'
expect_status 153 sh -c 'ulimit -c 0; ulimit -f 1; "$0" report -o old.html p.json; exit $?' "$stint"
echo '{"format": "stint", "version": 1}' >empty.json
expect_status 2 "$stint" report --format folded -o old.html empty.json
expect_equal "$(cat old.html)" old
expect_equal "$(find . -name '.stint-*')" ''

expect_status 2 "$stint" report -o missing/a.txt p.json
expect_text err 'cannot write missing/a.txt: No such file'
expect_status 2 "$stint" report -o real p.json
expect_text err 'Is a directory'

# A profile may be converted onto itself.
expect_status 0 "$stint" report -o p.json p.json
cmp p.json a.JSON
expect_equal "$(cat err)" ''

# A merge that takes in its own earlier result says so.
expect_status 0 "$stint" report -o p.json a.JSON ./p.json
expect_text err 'p.json is an input too'
