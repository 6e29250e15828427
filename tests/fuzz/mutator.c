/* Half the time, swaps one number for an awkward one: changes to single bytes seldom leave the JSON valid. */
#include <ctype.h>
#include <stdint.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t limit);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed) {
    static const char *const numbers[] = {
        "0", "1", "2", "-1", "null", "4294967295", "5e18", "9223372036854775807", "-9223372036854775807"};
    const char *number = numbers[seed / 2 % (sizeof numbers / sizeof *numbers)];
    size_t length = strlen(number), start = size ? seed / 32 % size : 0;
    while (start < size && !isdigit(data[start]) && data[start] != '-') start++;
    if (seed % 2 || start == size || size + length > limit) return LLVMFuzzerMutate(data, size, limit);
    size_t end = start + 1;
    while (end < size && isdigit(data[end])) end++;
    memmove(data + start + length, data + end, size - end);
    for (size_t i = 0; i < length; i++) data[start + i] = (uint8_t)number[i];
    return size - (end - start) + length;
}
