/* Keeps a block in a function with the name NAME. */
#include <stdlib.h>

#ifndef NAME
#define NAME first_plugin
#endif

void *volatile kept_block;

void NAME(void);
void NAME(void) { kept_block = malloc(1 << 20); }
