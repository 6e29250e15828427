#!/bin/sh
# Fuzzes the reader of profiles, ELF files, unwind tables or the shared memory of `stint record` under ASan and UBSan:
#     fuzz.sh FOLDER [SECONDS [read|elf|table|part]]
# It needs clang and libclang-rt-dev.
# FOLDER keeps the build, the corpus and any crash-* file, which belongs in cases/ once its fault is fixed.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
target=${3:-read}_fuzzer
mkdir -p "${1:?name a folder to work in}/corpus"
cd "$1"
cmake -S "$here/../.." -B build -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug -DSTINT_LIBFUZZER=ON \
    -DCMAKE_C_FLAGS='-O1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all' >/dev/null
cmake --build build --target "$target" --parallel 2 >/dev/null
case $target in
elf_fuzzer) clang -O2 -fPIC -shared "$here/../symbols/programs/library.c" -o corpus/seed.so ;;
table_fuzzer)
    cc -O2 -fPIC -shared "$here/../unwind/plugin.c" -DFRAME_SIZE=200 -fstack-protector-all -o seed.so
    objcopy -O binary -j .eh_frame_hdr -j .eh_frame seed.so corpus/seed
    ;;
part_fuzzer) SEED_FILE=corpus/seed "build/tests/fuzz/$target" -runs=0 2>/dev/null ;;
*) cp "$here"/cases/* "$here"/../report/*.json corpus ;;
esac
exec "build/tests/fuzz/$target" -max_total_time="${2:-60}" -timeout=5 -close_fd_mask=2 corpus
