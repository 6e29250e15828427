# Sourced by the benchmarks' scripts. It moves to an empty temporary folder, so make paths absolute first.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# needs PACKAGE COMMAND...: unless the command succeeds, says so and lets the other benchmarks go on.
needs() {
    package=$1
    shift
    "$@" >/dev/null 2>&1 && return
    echo "skipped: needs $package"
    exit 0
}

# best TRIES COMMAND...: the lowest of the lines that it prints.
best() {
    tries=$1
    shift
    for _ in $(seq "$tries"); do "$@"; done | sort -n | head -n 1
}
