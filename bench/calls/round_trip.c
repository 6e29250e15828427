/* Takes a picture through stb's PNG and JPEG writers and readers, in memory, and prints the seconds that
 * took. Usage: PROGRAM SIDE */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_LINEAR
#define STBI_NO_SIMD /* its intrinsics would count as functions under one compiler and not another */
#ifdef __clang_analyzer__
#undef STB_IMAGE_IMPLEMENTATION
#undef STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CHANNELS = 3, LARGEST_SIDE = 1024, ROOM = LARGEST_SIDE * LARGEST_SIDE * CHANNELS };

static unsigned char picture[ROOM], file[2 * ROOM];
static int file_size;

static void append(void *context, void *bytes, int size) {
    (void)context;
    memcpy(file + file_size, bytes, (size_t)size);
    file_size += size;
}

static int reads_back(int side, int is_lossless) {
    int width = 0, height = 0, channels;
    unsigned char *pixels = stbi_load_from_memory(file, file_size, &width, &height, &channels, CHANNELS);
    int is_right = pixels && width == side && height == side &&
                   !(is_lossless && memcmp(pixels, picture, (size_t)(side * side) * CHANNELS) != 0);
    stbi_image_free(pixels);
    file_size = 0;
    return is_right;
}

static double seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    int side = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    if (side < 1 || side > LARGEST_SIDE) return 2;
    for (int i = 0; i < side * side * CHANNELS; i++) {
        int x = i / CHANNELS % side, y = i / CHANNELS / side;
        picture[i] = (unsigned char)(x * y / 64 + (x ^ y) % 16 + i % CHANNELS * 40);
    }
    double start = seconds();
    if (!stbi_write_png_to_func(append, NULL, side, side, CHANNELS, picture, 0) || !reads_back(side, 1) ||
        !stbi_write_jpg_to_func(append, NULL, side, side, CHANNELS, picture, 90) || !reads_back(side, 0))
        return 1;
    printf("%.6f\n", seconds() - start);
}
