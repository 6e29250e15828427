#!/bin/sh
# variant.sh NAME: builds the host tests in another way, and runs those that apply.
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../support/check.sh"

portable=threads,unwinding,processes,destinations,signals,checkpoints,races

# build COMPILER FLAGS TARGET...
build() {
    compiler=$1 flags=$2
    shift 2
    CC=$compiler CFLAGS=$flags cmake -S "$here/variant" -B . >log 2>&1 || fail "cannot configure: $(cat log)"
    cmake --build . --parallel 2 --target "$@" >log 2>&1 || fail "cannot build: $(cat log)"
}

# can_link PACKAGE COMMAND...
can_link() {
    package=$1
    shift
    echo 'int main(void) { return 0; }' >empty.c
    "$@" empty.c >log 2>&1 || needs /no/such/command "$package"
}

case $1 in
static)
    can_link libc6-dev cc -static
    build cc -O0 host_tests_static
    ./host_tests_static threads,unwinding,processes,signals
    ;;
musl)
    needs musl-gcc musl-tools
    build musl-gcc -O0 host_tests host_tests_static abi
    ./abi
    ./host_tests $portable,plugins
    ./host_tests_static unwinding,processes,signals
    ;;
aarch64)
    can_link 'gcc-aarch64-linux-gnu and libc6-dev-arm64-cross' aarch64-linux-gnu-gcc
    needs qemu-aarch64 qemu-user
    build aarch64-linux-gnu-gcc -O1 host_tests abi
    libraries=$(dirname "$(aarch64-linux-gnu-gcc -print-file-name=libc.so.6)")
    export QEMU_LD_PREFIX="$libraries/.." TEST_EMULATOR=qemu-aarch64
    qemu-aarch64 ./abi
    qemu-aarch64 ./host_tests $portable,plugins
    TEST_EMULATOR='env STINT_CLOCK=counter qemu-aarch64' qemu-aarch64 ./host_tests threads
    ;;
posix)
    build cc '-O0 -DSTINT_POSIX' host_tests
    ./host_tests $portable
    ;;
lto_gcc)
    needs gcc gcc
    build gcc '-O2 -flto' host_tests
    ./host_tests unwinding,signals,races,plugins
    ;;
lto_clang)
    can_link 'clang, llvm and lld' clang -flto -fuse-ld=lld
    export LDFLAGS=-fuse-ld=lld
    build clang '-O2 -flto' host_tests
    ./host_tests unwinding,signals,races,plugins
    ;;
asan)
    can_link 'libasan and libubsan' cc -fsanitize=address,undefined
    build cc '-O0 -g -fsanitize=address,undefined -fno-sanitize-recover=all' host_tests
    ./host_tests $portable,plugins
    ;;
tsan)
    can_link libtsan cc -fsanitize=thread
    build cc '-O0 -g -fsanitize=thread' host_tests
    # Older runtimes cannot start in a widely randomised address space.
    setarch "$(uname -m)" -R ./host_tests threads,races,checkpoints,plugins
    ;;
*) fail "there is no variant $1" ;;
esac
