/* Applies a macro to each of a bundle's components. */
#ifndef STINTI_CORE_EACH_H
#define STINTI_CORE_EACH_H

#include "../base/compiler.h"

/* clang-format off */
/* MSVC passes __VA_ARGS__ on as one argument, unless the call is scanned again. */
#define STINTI_RESCAN(...) __VA_ARGS__

/* 17 stands for any number that is too many, so that the error can say so. */
#define STINTI_COUNT(...)                                                                                    \
    STINTI_RESCAN(STINTI_PICK(__VA_ARGS__, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17,   \
                              16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0))
#define STINTI_PICK(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19,    \
                    a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, count, ...) count

#define STINTI_METER_FIELD(label) stint_meter label;

#define STINTI_EACH(apply, ...)                                                                              \
    STINTI_RESCAN(STINTI_JOIN(STINTI_EACH_, STINTI_COUNT(__VA_ARGS__))(apply, __VA_ARGS__))
#define STINTI_EACH_1(apply, first) apply(first)
#define STINTI_EACH_2(apply, first, ...) apply(first) STINTI_RESCAN(STINTI_EACH_1(apply, __VA_ARGS__))
#define STINTI_EACH_3(apply, first, ...) apply(first) STINTI_RESCAN(STINTI_EACH_2(apply, __VA_ARGS__))
#define STINTI_EACH_4(apply, first, ...) apply(first) STINTI_RESCAN(STINTI_EACH_3(apply, __VA_ARGS__))
#define STINTI_EACH_5(apply, first, ...) apply(first) STINTI_RESCAN(STINTI_EACH_4(apply, __VA_ARGS__))
#define STINTI_EACH_6(apply, first, ...) apply(first) STINTI_RESCAN(STINTI_EACH_5(apply, __VA_ARGS__))
#define STINTI_EACH_7(apply, first, ...) apply(first) STINTI_RESCAN(STINTI_EACH_6(apply, __VA_ARGS__))
#define STINTI_EACH_8(apply, first, ...) apply(first) STINTI_RESCAN(STINTI_EACH_7(apply, __VA_ARGS__))
#define STINTI_EACH_9(apply, first, ...) apply(first) STINTI_RESCAN(STINTI_EACH_8(apply, __VA_ARGS__))
#define STINTI_EACH_10(apply, first, ...) apply(first) STINTI_RESCAN(STINTI_EACH_9(apply, __VA_ARGS__))
#define STINTI_EACH_11(apply, first, ...) apply(first) STINTI_RESCAN(STINTI_EACH_10(apply, __VA_ARGS__))
#define STINTI_EACH_12(apply, first, ...) apply(first) STINTI_RESCAN(STINTI_EACH_11(apply, __VA_ARGS__))
#define STINTI_EACH_13(apply, first, ...) apply(first) STINTI_RESCAN(STINTI_EACH_12(apply, __VA_ARGS__))
#define STINTI_EACH_14(apply, first, ...) apply(first) STINTI_RESCAN(STINTI_EACH_13(apply, __VA_ARGS__))
#define STINTI_EACH_15(apply, first, ...) apply(first) STINTI_RESCAN(STINTI_EACH_14(apply, __VA_ARGS__))
#define STINTI_EACH_16(apply, first, ...) apply(first) STINTI_RESCAN(STINTI_EACH_15(apply, __VA_ARGS__))
#define STINTI_EACH_17(apply, first, ...) apply(first)
/* clang-format on */

/* A bundle's type, though a variable may hide its name. In C++ that may also be an alias. */
#ifdef __cplusplus
#define STINTI_HANDLE_TYPE(name, other_name) name::stinti_self
#else
#define STINTI_HANDLE_TYPE(name, other_name) other_name
#endif

#endif
