// Each function says what its label is. The program prints the rows that its profile must have.
// clang-format off
#include "namesakes.h"

#include <cstdio>
#include <string>
#include <vector>

#define IS(...) STINT_FUNCTION(timer); std::printf(__VA_ARGS__); std::puts(",1")

namespace geo {
namespace {
template <class T> struct Mesh {
    Mesh() { IS("geo::Mesh<float>::Mesh"); }
    ~Mesh() { IS("geo::Mesh<float>::~Mesh"); }
    template <class U> std::vector<U> fill(U, size_t) const & {
        IS("geo::Mesh<float>::fill<%s>", sizeof(U) == 1 ? "char" : "float");
        return {};
    }
    bool operator<(int) { IS("geo::Mesh<float>::operator<"); return true; }
    void operator()() { IS("geo::Mesh<float>::operator()"); }
    Mesh *operator->() { IS("geo::Mesh<float>::operator->"); return this; }
    static void operator delete(void *) {}
};
} // namespace
struct Camera {
    void operators() { IS("geo::Camera::operators"); }
    explicit operator bool() const { IS("geo::Camera::operator bool"); return true; }
};
} // namespace geo

template <class T> T kernel(size_t) { IS("kernel<%s>", sizeof(T) == 4 ? "float" : "double"); return T(); }
template <int N, class... T> void pack(T...) { IS("pack<3, int, char>"); }
static void (*gives_pointer(int))(char) { IS("gives_pointer"); return nullptr; }
static std::string tagged() { IS("tagged"); return ""; }
extern "C" void plain(void) { IS("plain"); }
static void overloaded(int) { IS("overloaded"); }
static void overloaded(double) { IS("overloaded [functions.cpp:%d]", __LINE__); }
static void helper() {
    IS("helper");
    call_other_helper();
    std::printf("helper > helper [namesakes.c:%d],1\n", line_of_other_helper);
}

int main() {
    {
        geo::Mesh<float> mesh;
        mesh.fill('a', 1);
        mesh.fill(1.f, 1);
        (void)(mesh < 1);
        mesh();
        mesh.operator->();
    }
    geo::Camera().operators();
    (void)bool(geo::Camera());
    kernel<float>(1);
    kernel<double>(1);
    pack<3>(1, 'c');
    gives_pointer(1);
    tagged();
    plain();
    overloaded(1);
    overloaded(1.0);
    helper();
    [] { IS("main::lambda:%d", __LINE__); }();
    [&]() mutable { IS("main::lambda:%d", __LINE__); }();
    for (int i = 0; i < 1000; i++) in_header(), call_other_in_header();
    std::puts("in_header,2000");
}
