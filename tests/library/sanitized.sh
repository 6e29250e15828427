# The same tests under AddressSanitizer and UndefinedBehaviorSanitizer.
# Usage: sanitized.sh SOURCE_FOLDER SUPPORT_LIBRARY SUBJECT...
source=$1 support=$2
shift 2
. "$source/tests/support/check.sh"
can_link 'libasan and libubsan' cc -fsanitize=address,undefined

compile() {
    cc -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GNU_SOURCE -DSTINT_EXTERN -DSTINTI_CHECKED \
        -I"$source/include" -I"$source/tests/support" "$@"
}

# The tests keep what they load until they end.
export ASAN_OPTIONS=detect_leaks=0
compile -DSTINT_IMPLEMENTATION -c "$source/tests/library/scripted.c"
for subject in "$@"; do
    compile "$source/tests/library/$subject.c" scripted.o "$support" -pthread -lm -o "$subject"
    "./$subject"
done
