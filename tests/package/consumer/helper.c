#include <stint/stint.h>

int helper(int value) {
    stint_begin("inner region");
    stint_end("inner region");
    return value;
}
