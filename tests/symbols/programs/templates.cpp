/* Functions whose demangled names are hard to take apart. */
#include <algorithm>
#include <functional>
#include <future>
#include <map>
#include <string>
#include <vector>

namespace mesh {
template <class F> int twice(F function) { return function(function(1)); }

struct cell {
    int size;
    int grow(double) const { return size; }
    template <class T> operator T *() const { return nullptr; }
    template <class T> bool operator<(T) const { return true; }
    template <class T> bool operator>(T) const { return true; }
    template <class T> cell &operator<<(T) { return *this; }
    template <class T> cell &operator>>=(T) { return *this; }
    template <class T> int operator->*(T) { return 0; }
    template <class T> const int *operator*(T) { return &size; }
    template <class T> static void *operator new(size_t, T *place) { return place; }
    bool operator>(const cell &) const { return false; }
    cell *operator->() { return this; }
    int local() const & {
        return twice([](int value) { return value; });
    }
};

int row[3];
template <class T> void (*pick(T))(double) { return nullptr; }
template <class T> void (*(*pick_twice(T))(int))(double) { return nullptr; }
template <class T> int (&whole_row(T))[3] { return row; }
template <class T> int (cell::*member(T))(double) const { return &cell::grow; }
template <class T> auto less(T a, T b) -> decltype(a < b) { return a < b; }
template <class T> auto shift(T a) -> decltype(a >> 1) { return a; }
template <int N> typename std::enable_if<(N < 4), unsigned long>::type small() { return N; }
template <int N> typename std::enable_if<(N >= 2), std::string>::type large() { return ""; }
template <class T> struct my_operator {
    template <class U> static U cooperator(U value) { return value; }
};
} // namespace mesh

int main() {
    mesh::cell cell{};
    const char *text = cell;
    (cell << 1) >>= 2;
    new (&cell) mesh::cell{(cell < 1) + (cell > 1) + (cell > mesh::cell{}) + (cell->*1) + *(cell * 1) +
                           cell->local()};
    mesh::pick(1), mesh::pick_twice(1), mesh::whole_row(1), mesh::member(1), mesh::less(1, 2), mesh::shift(1);
    mesh::small<3>(), mesh::large<3>(), mesh::my_operator<int>::cooperator(1);
    std::map<std::string, std::vector<std::function<int(int)>>> table;
    table["a"].push_back([](int value) { return value; });
    std::sort(mesh::row, mesh::row + 3, [](int a, int b) { return a > b; });
    return std::async([&] { return !text; }).get();
}
