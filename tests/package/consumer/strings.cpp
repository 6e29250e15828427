// std::string has functions that exist only inline, so nothing may take their addresses.
#include <string>

static bool is_blank(const char *text) { return std::string(text).empty(); }

int main(int, char **argv) { return is_blank(argv[0]); }
