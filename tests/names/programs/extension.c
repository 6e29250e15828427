/* A module for Python. It declares the little that it uses of the stable ABI, and so needs no header. */
#include <stddef.h>

void *PyObject_CallNoArgs(void *function);
void *PyModule_Create2(void *definition, int version);
void *PyInit_extension(void);

static void *volatile result;

static void *planted(void *module, void *function) {
    (void)module;
    for (volatile unsigned seed = 1, i = 0; i < 5000000; i = i + 1) seed = seed * 31 + i;
    return result = PyObject_CallNoArgs(function);
}

void *PyInit_extension(void) {
    enum { TAKES_ONE = 8, STABLE_ABI = 3 };
    static struct {
        const char *name;
        void *(*function)(void *, void *);
        int flags;
        const char *help;
    } methods[2] = {{"planted", planted, TAKES_ONE, NULL}};
    static struct {
        ptrdiff_t references;
        void *base[4];
        const char *name, *help;
        ptrdiff_t size;
        void *methods, *hooks[4];
    } definition = {.references = 1, .name = "extension", .size = -1, .methods = methods};
    return PyModule_Create2(&definition, STABLE_ABI);
}
