/* gptl.inc declares external functions without an interface. So they have the names and arguments that
 * Fortran compilers on Unix give those: an underscore, addresses, and the length of each text at the end. */
#ifndef STINTI_FORTRAN_EXTERNAL_H
#define STINTI_FORTRAN_EXTERNAL_H

#include "text.h"

#define STINTI_EXTERNAL(name) __attribute__((no_instrument_function)) int name##_

#endif
