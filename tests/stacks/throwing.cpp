#include <stdexcept>
#include <string>

[[noreturn]] static void fail(int number) {
    throw std::runtime_error(std::string(100, 'a') + std::to_string(number));
}

extern "C" int throw_and_catch(int number) {
    try {
        fail(number);
    } catch (const std::exception &error) {
        return error.what()[0];
    }
}
