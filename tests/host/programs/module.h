/* What the test module exports, as a library or a plugin. */
#ifndef STINT_TESTS_MODULE_H
#define STINT_TESTS_MODULE_H

/* Runs a region with this label, in which the module's own gauge reaches 9. */
__attribute__((visibility("default"))) void module_work(const char *label);
typedef void (*module_function)(const char *label);

#endif
