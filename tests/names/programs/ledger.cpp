/* Templates all over, a hot function and a leak. The argument is the number of rounds. */
#include "kernel.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#define APART __attribute__((noinline))

APART void keep_rows(int count) {
    static auto *rows = new std::map<int, std::string>;
    for (int i = 0; i < count; i++) (*rows)[(int)rows->size()].assign(200, 'x'); /* the leaking line */
}

APART long sort_rows(unsigned seed) {
    std::vector<std::pair<unsigned, int>> rows;
    rows.reserve(40000);
    for (int i = 0; i < 40000; i++) rows.emplace_back(seed = seed * 1103515245 + 12345, i);
    std::sort(rows.begin(), rows.end());
    return rows[7].second;
}

APART size_t count_words(unsigned seed) {
    std::unordered_map<std::string, int> words;
    for (int i = 0; i < 30000; i++) words[std::to_string((seed = seed * 69069 + 1) >> 22)]++;
    return words.size();
}

int main(int argc, char **argv) {
    volatile double sum = 0;
    for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; round--) {
        sum = sum + planted<double>(3000000 + round) + double(sort_rows(unsigned(round))) +
              double(count_words(unsigned(round)));
        keep_rows(1000);
    }
}
