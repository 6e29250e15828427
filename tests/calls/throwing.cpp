/* Exceptions, which skip the exit hook under clang, and C++ names. */
#include "subject.h"

static volatile int always = 1;

APART void third() {
    leaf();
    large();
    if (always) throw 1;
}
APART void second() { third(); }
APART void first() { second(); }

APART void catcher() {
    try {
        first();
    } catch (int) {
        return;
    }
}

APART void exceptions() {
    for (int i = 0; i < ROUNDS; i++) {
        try {
            first();
        } catch (int) {
            if (i % 2) leaf();
        }
        large();
        catcher();
    }
}

namespace shapes {
struct base {
    base() { leaf(); }
    virtual ~base() { leaf(); }
};

void scale(int) { leaf(); }
void scale(double) { leaf(); }

template <class Inner> struct a_wrapper_with_a_long_name {};
template <int depth> struct wrapped {
    typedef a_wrapper_with_a_long_name<typename wrapped<depth - 1>::type> type;
};
template <> struct wrapped<0> { typedef int type; };
template <class Type> void take() { leaf(); }
template <class Type> const wrapped<0> *make(Type) { return nullptr; }
template <class Type> bool operator<(wrapped<0>, Type) { return true; }
__attribute__((abi_tag("tag"))) void tagged() {}
} // namespace shapes

APART void names() {
    shapes::base *volatile shape = new shapes::base;
    delete shape;
    shapes::scale(1);
    shapes::scale(1.0);
    shapes::take<shapes::wrapped<50>::type>();
    shapes::make(shapes::wrapped<0>() < 1);
    shapes::tagged();
}

MAIN(NAMED(exceptions), NAMED(names))
