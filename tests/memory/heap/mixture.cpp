// Takes memory in each usual way, from functions whose names begin with "by_", for valgrind to count too.
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

static void *volatile escaped;

// NOLINTBEGIN(clang-analyzer-unix.Malloc,clang-analyzer-cplusplus.NewDeleteLeaks): the point of the test
#define WAY(name) extern "C" __attribute__((noinline)) void name(size_t size)

WAY(by_malloc) {
    escaped = malloc(size);
    if (size % 3) free(escaped);
}
WAY(by_calloc) { escaped = calloc(size, 3); }
WAY(by_realloc) { escaped = realloc(escaped = malloc(size), 5 * size); }
WAY(by_alignment) { escaped = aligned_alloc(64, 64 * size); }
WAY(by_strdup) { escaped = strdup(std::string(size, 'x').c_str()); }
WAY(by_new) { escaped = new long[size]; }

WAY(by_containers) {
    static auto *lists = new std::map<size_t, std::vector<std::string>>;
    (*lists)[size % 50].push_back(std::string(size, 'x'));
    if (size % 7 == 0) lists->erase(size % 20);
}

int main() {
    for (size_t size = 1; size < 400; size++)
        for (auto way : {by_malloc, by_calloc, by_realloc, by_alignment, by_strdup, by_new, by_containers})
            way(size);
}
// NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-cplusplus.NewDeleteLeaks)
