// Code with personality routines and cleanups, here and in libstdc++, for stepping.c.
#include <map>
#include <sstream>

extern "C" void use_cxx(int scale) {
    std::map<std::string, int> counts;
    for (int i = 0; i < 3 * scale; i++) {
        std::ostringstream text;
        text << "a key too long to be stored in place " << i * 0.37;
        counts[text.str()]++;
    }
}
