#include "../cpp/namesakes.h"

int line_of_other_helper = __LINE__ + 1;
static void helper(void) { STINT_FUNCTION(timer); }

void call_other_helper(void) { helper(); }
void call_other_in_header(void) { in_header(); }
