// A coroutine is suspended inside a region, while main runs one of its own. The argument says which kind.
#include <stint/stint.h>

#include <coroutine>
#include <cstring>

STINT_BUNDLE(timer, wall_clock);

struct task {
    struct promise_type {
        task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<promise_type> handle;
};

__attribute__((noinline)) static task across(const char *label) {
    STINT_SCOPE(timer, label);
    co_await std::suspend_always{};
}

static task properly() {
    STINT_SCOPE_ASYNC(timer, "fetch");
    {
        STINT_SCOPE(timer, "send");
        STINT_SCOPE(timer, "encode");
    }
    co_await std::suspend_always{};
    STINT_FUNCTION(timer);
}

int main(int, char **argv) {
    STINT_SCOPE(timer, "main");
    if (!std::strcmp(argv[1], "interleaved")) {
        task first = across("fetch"), second = across("store");
        first.handle.resume();
        second.handle.resume();
        return 0;
    }
    task only = !std::strcmp(argv[1], "nested") ? across("fetch") : properly();
    { STINT_SCOPE(timer, "render"); }
    only.handle.resume();
}
