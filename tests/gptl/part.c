/* Another file, or library, of program.c. */
#include "gptl.h"

__attribute__((visibility("default"))) int solve(int times) {
    int handle = 0, faults = 0;
    while (times--) faults |= GPTLstart_handle("solve", &handle) || GPTLstop_handle("solve", &handle);
    return faults;
}
