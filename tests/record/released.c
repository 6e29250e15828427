/* As much of version 1 of stint as `stint record` relies on: its anchor, and the place of stint_write among
 * its services. Linked into a program, it reports one region. */
#include <stint/os/platform.h>

#include <stdio.h>

static int write_profile(const char *path) {
    FILE *file = fopen(path, "w");
    if (!file) return -1;
    fputs("{\"format\": \"stint\", \"version\": 1, \"run\": {}, \"components\": [],"
          "\"regions\": [{\"id\": 0, \"parent\": null, \"label\": \"old\", \"count\": 7, \"metrics\": {}}]}",
          file);
    return fclose(file);
}

static int (*const services[])(const char *) = {[36] = write_profile};
__attribute__((used, visibility("hidden"))) const void *stinti_module_v1 = (const void *)services;

STINTI_OS_ANCHOR("stinti_module_v1", "1", "1");
