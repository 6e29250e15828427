/* Programs that call into other files, a library and plugins. */
#include "subject.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

void enter_first(void), enter_second(void), enter_third(void), enter_library(void);
void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);

APART void namesakes(void) {
    void (*volatile through_its_address)(void) = enter_library;
    through_its_address();
    enter_third();
    enter_second();
    enter_first();
}

/* Each word of $STEPS is an action, or a plugin to load. */
APART void steps(void) {
    void *plugin = NULL, *entry = NULL;
    for (char *rest = getenv("STEPS"), *step; (step = strsep(&rest, " "));) {
        if (!strcmp(step, "call")) {
            EXPECT(entry);
            ((void (*)(void))(uintptr_t)entry)();
        } else if (!strcmp(step, "unload")) {
            EXPECT(plugin && !dlclose(plugin));
        } else if (!strcmp(step, "leave")) {
            EXPECT(!chdir("/"));
        } else if (!strcmp(step, "delete")) {
            EXPECT(!unlink("plugin.so"));
        } else if (!strcmp(step, "replace")) {
            EXPECT(!rename("next.so", "plugin.so"));
        } else {
            EXPECT((plugin = dlopen(step, RTLD_NOW)) && (entry = dlsym(plugin, "enter_plugin")));
            printf("%p\n", entry);
        }
    }
}

UNSEEN __attribute__((noinline)) void pretend_to_be(void *function) {
    __cyg_profile_func_enter(function, __builtin_return_address(0));
    __cyg_profile_func_exit(function, __builtin_return_address(0));
}

APART void many_functions(void) {
    void *plugin = dlopen(getenv("STEPS"), RTLD_NOW);
    char *first = plugin ? dlsym(plugin, "many") : NULL;
    EXPECT(first);
    for (size_t i = 0; i < 200000; i++) pretend_to_be(first + i % 100000 * 4);
}

MAIN(NAMED(namesakes), NAMED(steps), NAMED(many_functions))
