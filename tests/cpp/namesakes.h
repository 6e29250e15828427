/* What the C file and the C++ file of one program share. */
#ifdef __cplusplus
extern "C" {
#endif

#include <stint/stint.h>

STINT_BUNDLE(timer, wall_clock);

extern int line_of_other_helper;
void call_other_helper(void);
void call_other_in_header(void);

static inline void in_header(void) { STINT_FUNCTION(timer); }

#ifdef __cplusplus
}
#endif
