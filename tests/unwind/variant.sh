#!/bin/sh
# variant.sh NAME SUPPORT_SOURCE...: builds the unwinder's tests for another libc or processor, and runs them.
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../support/check.sh"
variant=$1
shift
ln -s "$here/../.." project
flags="-D_GNU_SOURCE -Iproject/include -Iproject/tests/support -Iproject/tools/stint"

case $variant in
musl)
    needs musl-gcc musl-tools
    compiler=musl-gcc
    ;;
aarch64)
    can_link 'gcc-aarch64-linux-gnu and libc6-dev-arm64-cross' aarch64-linux-gnu-gcc
    needs qemu-aarch64 qemu-user
    compiler='aarch64-linux-gnu-gcc -mbranch-protection=standard'
    # The emulator signs return addresses, and has no process_vm_readv.
    export TEST_EMULATOR='qemu-aarch64 -cpu max,pauth-impdef=on'
    QEMU_LD_PREFIX=$(dirname "$($compiler -print-file-name=libc.so.6)")/..
    export QEMU_LD_PREFIX
    ;;
*) fail "there is no variant $variant" ;;
esac

$compiler $flags -c "$@"
ar rc support.a ./*.o
$compiler $flags -O1 -c "$here/stacks.c"
for linking in -pie -static; do
    $compiler $linking -Wl,--build-id stacks.o support.a -lm -o stacks
    ${TEST_EMULATOR:-} ./stacks
done

for build in 'small 200' 'large 400'; do
    $compiler -O1 -shared -fPIC -DFRAME_SIZE=${build#* } "$here/plugin.c" -o libunwind_${build% *}.so
done
$compiler $flags "$here/plugins.c" support.a -lm -o plugins
PLUGINS=$PWD ${TEST_EMULATOR:-} ./plugins a_reused_address_gets_its_new_module a_new_module_takes_no_descriptor

if [ "$variant" = aarch64 ]; then
    $compiler $flags -O1 -DWITHOUT_CXX "$here/stepping.c" support.a -lm -o stepping
    $TEST_EMULATOR ./stepping agrees_in_libc agrees_in_odd_frames
fi
