/* Runs the unit tests of base/, profile/ and format/. */
#include "unit.h"

int main(void) {
    return test_base() + test_statistics() + test_merge() + test_label() + test_json() + test_text() != 0;
}
