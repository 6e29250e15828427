# Runs an example, and looks for each pattern in what it prints.
# Usage: example.sh PATTERN... -- COMMAND...
. "$(dirname "$0")/../support/check.sh"

while [ "$1" != -- ]; do
    printf '%s\n' "$1" >>patterns
    shift
done
shift
expect_status 0 "$@"
while read -r pattern; do
    cat out err | grep -qE -- "$pattern" || fail "no line matches '$pattern': $(cat out err)"
done <patterns
