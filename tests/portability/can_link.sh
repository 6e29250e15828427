# can_link PACKAGES COMMAND...: skips the test unless that compiler, with those flags, makes a program.
can_link() {
    packages=$1
    shift
    echo 'int main(void) { return 0; }' >empty.c
    "$@" empty.c >log 2>&1 && return
    echo "skipped: needs $packages"
    exit 77
}
