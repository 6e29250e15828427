/* What may stand for a label: a C string, in C++ anything with data() and size(), or the function's name. */
#ifndef STINTI_CORE_LABEL_H
#define STINTI_CORE_LABEL_H

#include "allocations.h"
#include "module.h"

/* The runtime works out a function's label once, and `kept` then points at a text that lasts. */
STINTI_ALWAYS_INLINE const char *stinti_function_label(const char **kept, const char *signature,
                                                       stinti_site site) {
    const char *label = STINTI_LOAD(*kept);
    return STINTI_LIKELY(label) ? label : stinti_runtime()->name_function(kept, signature, site);
}

#ifndef __cplusplus

#define STINTI_TEXT(...) (__VA_ARGS__)

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define STINTI_PREPARE_FUNCTION_LABEL(id) STINTI_DECLARE_ANYWHERE(static const char *id;)
#define STINTI_FUNCTION_LABEL(id) stinti_function_label(&(id), __func__, STINTI_CALL_SITE)

#else

extern "C++" {

/* A copy with a terminator, for as long as the call takes. Without memory, it gives NULL. */
class stinti_terminated {
  public:
    STINTI_INLINE_MEMBER stinti_terminated(const char *data, size_t size) : text(bytes) {
        if (size >= sizeof bytes) {
            stinti_set_heap_aside(1);
            text = static_cast<char *>(__builtin_malloc(size + 1));
            stinti_set_heap_aside(-1);
        }
        if (text && size) __builtin_memcpy(text, data, size);
        if (text) text[size] = '\0';
    }
    stinti_terminated(const stinti_terminated &) = delete;
    stinti_terminated &operator=(const stinti_terminated &) = delete;
    STINTI_INLINE_MEMBER ~stinti_terminated() {
        if (text == bytes) return;
        stinti_set_heap_aside(1);
        __builtin_free(text);
        stinti_set_heap_aside(-1);
    }
    STINTI_INLINE_MEMBER operator const char *() const { return text; }

  private:
    char *text, bytes[128];
};

/* The last argument puts them in order: a text that has its terminator needs no copy. */
template <class Label>
STINTI_ALWAYS_INLINE auto stinti_text_of(const Label &label, int)
    -> decltype(label.size(), static_cast<const char *>(label.c_str())) {
    return label.c_str();
}

template <class Label>
STINTI_ALWAYS_INLINE auto stinti_text_of(const Label &label, long)
    -> decltype(stinti_terminated(label.data(), static_cast<size_t>(label.size()))) {
    return {label.data(), static_cast<size_t>(label.size())};
}

STINTI_ALWAYS_INLINE const char *stinti_text_of(const char *label, long) { return label; }

/* A static variable in an inline function would keep a plugin from ever being unloaded. This one is the
 * file's own. gcc's name for the local type is the only one that has the function's template arguments and
 * no others. */
template <class stinti_local>
STINTI_ALWAYS_INLINE const char *stinti_label_around(const char *signature, stinti_site site) {
    static const char *kept;
    return stinti_function_label(&kept, signature ? signature : __PRETTY_FUNCTION__, site);
}
}

#define STINTI_TEXT(...) stinti_text_of((__VA_ARGS__), 0)

#define STINTI_PREPARE_FUNCTION_LABEL(id) struct stinti_inside;
#ifdef __clang__
#define STINTI_FUNCTION_LABEL(id) stinti_label_around<stinti_inside>(__PRETTY_FUNCTION__, STINTI_CALL_SITE)
#else
#define STINTI_FUNCTION_LABEL(id) stinti_label_around<stinti_inside>(nullptr, STINTI_CALL_SITE)
#endif

#endif

#endif
