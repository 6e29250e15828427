/* A program whose first instrumented call comes after its main thread has left, and while another thread
 * holds the dynamic linker's lock. Its argument is a plugin. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "subject.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void (*enter_plugin)(void);

APART void work(void) { enter_plugin(); }

UNSEEN void *do_work(void *unused) {
    work();
    return unused;
}

UNSEEN int wait_for_work(struct dl_phdr_info *module, size_t size, void *context) {
    pthread_t thread;
    (void)module, (void)size;
    EXPECT(!pthread_create(&thread, NULL, do_work, context) && !pthread_join(thread, NULL));
    return 1;
}

UNSEEN void *outlive_main(void *unused) {
    for (char byte; readlink("/proc/self/exe", &byte, 1) > 0;) usleep(1000);
    alarm(20);
    dl_iterate_phdr(wait_for_work, NULL);
    return unused;
}

__attribute__((no_instrument_function)) int main(int argc, char **argv) {
    pthread_t thread;
    void *plugin = dlopen(argv[argc - 1], RTLD_NOW);
    EXPECT(plugin && (enter_plugin = (void (*)(void))(uintptr_t)dlsym(plugin, "enter_plugin")));
    /* The plugin's path now leads nowhere, so only /proc can tell where its file is. */
    EXPECT(!mkdir("moved", 0777) && !rename(argv[argc - 1], "moved/plugin.so"));
    EXPECT(!pthread_create(&thread, NULL, outlive_main, NULL));
    pthread_exit(NULL);
}
