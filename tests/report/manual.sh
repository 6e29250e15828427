#!/bin/sh
# The man page names every option that --help does.
stint=$1
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../support/check.sh"

for command in run record report diff study top; do
    expect_status 0 "$stint" $command --help
    expect_text out Examples:
    expect_equal "$(grep '.\{81\}' out || true)" ''
    title=$(echo "STINT $command" | tr '[:lower:]' '[:upper:]')
    sed -n "s/\\\\-/-/g; /^.SH $title/,/^.SH /p" "$here/../../tools/stint/stint.1" >section
    options=$(sed -n 's/^ \{2,6\}\(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p' out)
    [ -n "$options" ] || fail "stint $command --help lists no option"
    for option in $options; do
        [ "$option" = --help ] || expect_text section "$option"
    done
done
