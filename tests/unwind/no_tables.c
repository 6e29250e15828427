/* Three frames that have no unwind tables. It is built with frame pointers and without. */
void ENTRY(void (*function)(void));

static volatile int returns;

__attribute__((noinline)) static void inner(void (*function)(void)) {
    function();
    returns++;
}

__attribute__((noinline)) static void middle(void (*function)(void)) {
    inner(function);
    returns++;
}

void ENTRY(void (*function)(void)) {
    middle(function);
    returns++;
}
