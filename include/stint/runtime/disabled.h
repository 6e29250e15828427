/* The whole interface, doing nothing: for STINT_DISABLE, and where stint cannot measure. It is plain ISO C
 * and C++, and needs no header of libc. */
#ifndef STINTI_RUNTIME_DISABLED_H
#define STINTI_RUNTIME_DISABLED_H

#include "../components/table.h"
#include "../core/each.h"

/* Checks an argument and counts as a use of it, without evaluating it. */
#define STINTI_MENTION(...) (0 ? (void)(__VA_ARGS__) : (void)0)

STINTI_ALWAYS_INLINE int64_t stinti_no_reading(void) { return STINT_UNAVAILABLE; }
STINTI_ALWAYS_INLINE void stinti_no_action(stint_meter *stinti_meter) { (void)stinti_meter; }
STINTI_ALWAYS_INLINE double stinti_no_value(const stint_meter *stinti_meter) {
    return (void)stinti_meter, stinti_nan();
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is a type */
#define STINTI_DEFINE(name, label, kind, scope, unit, description)                                           \
    static const stint_component name STINTI_UNUSED = {                                                      \
        label, description, kind, scope, unit, stinti_no_reading, stinti_no_action, stinti_no_action,        \
        stinti_no_action, stinti_no_value, stinti_no_value, stinti_no_value}

#define STINTI_BUILT_IN(label, kind, scope, unit, shared, own_actions, description)                          \
    STINTI_DEFINE(stint_##label, #label, kind, scope, unit, description);                                    \
    STINTI_DEFINE(stint_component_##label, #label, kind, scope, unit, description);
STINTI_EACH_BUILT_IN(STINTI_BUILT_IN)

#define STINT_COMPONENT(label, kind, scope, unit, record, description)                                       \
    STINTI_INLINE void stinti_mention_##label(void) { STINTI_MENTION((record)()); }                          \
    STINTI_DEFINE(stint_component_##label, #label, kind, scope, unit, description)
#define STINT_COMPONENT_CUSTOM(label, kind, scope, unit, record, start, stop, sample, description)           \
    STINTI_INLINE void stinti_mention_##label(stint_meter *stinti_meter) {                                   \
        STINTI_MENTION((record)(), (start)(stinti_meter), (stop)(stinti_meter), (sample)(stinti_meter));     \
    }                                                                                                        \
    STINTI_DEFINE(stint_component_##label, #label, kind, scope, unit, description)

#define STINTI_MENTION_COMPONENT(label) STINTI_MENTION(&stint_component_##label);
#define STINTI_CLEAR_METER(label) stinti_handle.label = stinti_meter;
#ifdef __cplusplus
#define STINTI_DECLARE_HANDLE(name, ...) struct name { __VA_ARGS__ typedef struct name stinti_self; }; typedef struct name
#define STINTI_TAKE_SEMICOLON static_assert(true, "")
#else
#define STINTI_DECLARE_HANDLE(name, ...) typedef struct { __VA_ARGS__ } name,
#define STINTI_TAKE_SEMICOLON struct stinti_takes_a_semicolon
#endif

#define STINT_BUNDLE(name, ...)                                                                              \
    STINTI_DECLARE_HANDLE(name, STINTI_EACH(STINTI_METER_FIELD, __VA_ARGS__)) name##_stinti;                 \
    STINTI_ALWAYS_INLINE name##_stinti name##_start(const char *stinti_label) {                              \
        const stint_meter stinti_meter = STINT_METER_INIT;                                                   \
        name##_stinti stinti_handle;                                                                         \
        STINTI_EACH(STINTI_MENTION_COMPONENT, __VA_ARGS__)                                                   \
        STINTI_EACH(STINTI_CLEAR_METER, __VA_ARGS__)                                                         \
        return (void)stinti_label, stinti_handle;                                                            \
    }                                                                                                        \
    STINTI_ALWAYS_INLINE name##_stinti name##_start_at(stint_place stinti_place, const char *stinti_label) { \
        return (void)stinti_place, name##_start(stinti_label);                                               \
    }                                                                                                        \
    STINTI_ALWAYS_INLINE name##_stinti name##_start_async(const char *stinti_label) {                        \
        return name##_start(stinti_label);                                                                   \
    }                                                                                                        \
    STINTI_ALWAYS_INLINE void name##_sample(name##_stinti *stinti_handle) { (void)stinti_handle; }           \
    STINTI_ALWAYS_INLINE void name##_stop(name##_stinti *stinti_handle) { (void)stinti_handle; }             \
    STINTI_TAKE_SEMICOLON

/* A declaration, as a real scope is, where the compiler may mind statements before declarations. */
#if defined(__GNUC__) && !defined(__cplusplus)
#define STINTI_NO_SCOPE(type, ...)                                                                           \
    STINTI_DECLARE_ANYWHERE(typedef type STINTI_JOIN(stinti_scope_, STINTI_NEW_NUMBER) STINTI_UNUSED;)       \
    const int STINTI_JOIN(stinti_scope_, STINTI_NEW_NUMBER) STINTI_UNUSED = 0 ? ((void)(__VA_ARGS__), 0) : 0
#else
#define STINTI_NO_SCOPE(type, ...) (STINTI_MENTION(__VA_ARGS__), (void)sizeof(type))
#endif
#define STINT_SCOPE(name, ...) STINTI_NO_SCOPE(STINTI_HANDLE_TYPE(name, name##_stinti), __VA_ARGS__)
#define STINT_FUNCTION(name) STINTI_NO_SCOPE(STINTI_HANDLE_TYPE(name, name##_stinti), 0)
#define STINT_SCOPE_AT(name, place, ...) STINTI_NO_SCOPE(STINTI_HANDLE_TYPE(name, name##_stinti), (void)(place), __VA_ARGS__)
#define STINT_SCOPE_ASYNC(name, ...) STINTI_NO_SCOPE(STINTI_HANDLE_TYPE(name, name##_stinti), __VA_ARGS__)
#define STINT_SCOPE_EVERY(name, label, n) STINTI_NO_SCOPE(STINTI_HANDLE_TYPE(name, name##_stinti), (void)(n), label)
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

STINTI_ALWAYS_INLINE STINTI_CONSTEXPR void stinti_ignore(double stinti_value) { (void)stinti_value; }
STINTI_ALWAYS_INLINE stint_place stint_here(void) { return NULL; }
STINTI_INLINE void stint_sample(void) {}
STINTI_INLINE void stint_sample_every(double stinti_seconds) { (void)stinti_seconds; }
STINTI_INLINE void stint_begin(const char *stinti_label) { (void)stinti_label; }
STINTI_INLINE void stint_end(const char *stinti_label) { (void)stinti_label; }
STINTI_INLINE void stint_value(const char *stinti_name, double stinti_value) {
    (void)stinti_name, (void)stinti_value;
}
STINTI_INLINE void stint_mark(void) {}
STINTI_INLINE int stint_set(const char *stinti_option, const char *stinti_value) {
    return (void)stinti_option, (void)stinti_value, 0;
}
STINTI_INLINE int stint_tag(const char *stinti_key, const char *stinti_value) {
    return (void)stinti_key, (void)stinti_value, 0;
}
STINTI_INLINE int stint_write(const char *stinti_destination) { return (void)stinti_destination, 0; }
STINTI_INLINE int stint_write_to(void (*stinti_write)(void *, const char *, size_t), void *stinti_context,
                                 const char *stinti_format) {
    return (void)stinti_write, (void)stinti_context, (void)stinti_format, 0;
}
STINTI_INLINE int stint_query(const char *stinti_path, const char *stinti_name, stint_stats *stinti_stats) {
    if (stinti_stats) stinti_blank_stats(stinti_stats);
    return (void)stinti_path, (void)stinti_name, -1;
}
STINTI_INLINE void stint_reset(void) {}

#define stint_place_of(handle) ((void)(handle), stint_here())
#define stint_begin(...) stinti_ignore(0 ? ((void)(__VA_ARGS__), 0) : 0)
#define stint_end(...) stinti_ignore(0 ? ((void)(__VA_ARGS__), 0) : 0)
/* The value is worked out, since that may be the very call that the program is made for. */
#define stint_value(name, ...) stinti_ignore(0 ? ((void)(name), (double)0) : (__VA_ARGS__))

#ifdef __cplusplus
extern "C++" {
namespace stint {

template <class stinti_type> class scope {
  public:
    template <class Label> STINTI_INLINE_MEMBER STINTI_CONSTEXPR explicit scope(const Label &) : handle() {}
    template <class Label> STINTI_INLINE_MEMBER static scope at(stint_place, const Label &) {
        return scope(0);
    }
    template <class Label> STINTI_INLINE_MEMBER static scope async(const Label &) { return scope(0); }
    STINTI_INLINE_MEMBER scope(scope &&) noexcept : handle() {}
    STINTI_INLINE_MEMBER scope &operator=(scope &&) noexcept { return *this; }
    STINTI_INLINE_MEMBER STINTI_CONSTEXPR ~scope() {}
    STINTI_INLINE_MEMBER STINTI_CONSTEXPR void stop() {}
    STINTI_INLINE_MEMBER void sample() {}
    STINTI_INLINE_MEMBER stinti_type *operator->() { return &handle; }
    STINTI_INLINE_MEMBER const stinti_type *operator->() const { return &handle; }

  private:
    stinti_type handle;
};

} // namespace stint
}
#endif

#endif
