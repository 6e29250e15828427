# Programs that use ptrace themselves work under stint run. Usage: tracers.sh STINT CHECK.SH
stint=$1
. "$2"
needs gcc gcc
needs strace strace

cat >leak.c <<'END'
#include <stdlib.h>
#include <unistd.h>
void *volatile block;
int main(void) {
    for (int i = 0; i < 9; i++) block = malloc(100);
    return usleep(100000);
}
END
gcc -fsanitize=address leak.c -o shared || skip libasan8
gcc -fsanitize=address -static-libasan -s leak.c -o linked_in
gcc leak.c -o plain

for method in auto trace; do
    for program in ./shared ./linked_in "LD_PRELOAD=$(gcc -print-file-name=liblsan.so) ./plain"; do
        expect_status 0 "$stint" run --watch $method sh -c "$program; true"
        expect_text err "detected memory leaks"
    done
    expect_status 0 "$stint" run --watch $method sh -c 'strace -f sh -c "./plain; true"; true'
    expect_text err "clock_nanosleep"
    expect_no_text err "not permitted"
done
