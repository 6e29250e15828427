/* Stands in for libFuzzer, so that any compiler can run the target on the files that are named. */
#include "support.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv) {
    static uint8_t bytes[1 << 20];
    CHECK(argc > 1);
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        FILE *file = fopen(argv[i], "rb");
        CHECK(file);
        size_t size = fread(bytes, 1, sizeof bytes, file);
        CHECK(feof(file) && !fclose(file));
        LLVMFuzzerTestOneInput(bytes, size);
    }
    return 0;
}
