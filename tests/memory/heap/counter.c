#include <stint/heap.h>
