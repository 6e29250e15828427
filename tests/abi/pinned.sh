# Modules of one ABI version share a runtime, so nothing that passes between them may change within it.
# Usage: pinned.sh SOURCE_FOLDER COMPILER
source=$1 compiler=$2
. "$source/tests/support/check.sh"

"$source/tests/abi/describe.sh" "$source" "$compiler" >now.txt
for name in stinti_services stinti_node stinti_hooks stinti_profile STINTI_ENTRY_wall_clock stinti_option; do
    expect_text now.txt "$name"
done
diff "$source/tests/abi/pinned.txt" now.txt >changes ||
    fail "Raise STINTI_ABI_VERSION in core/mode.h, and make pinned.txt anew with describe.sh: $(cat changes)"

# The trial that once gave a component another's readings.
cp -R "$source/include" .
sed 's/^    X(cpu_clock,/    X(novel, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, 0, NULL, "New") X(cpu_clock,/' \
    "$source/include/stint/components/table.h" >include/stint/components/table.h
"$source/tests/abi/describe.sh" . "$compiler" >changed.txt
expect_status 1 cmp -s now.txt changed.txt
