/* Built many times over, as part of a program, a library and plugins. */
#ifndef HELPER
#define HELPER helper
#endif
#ifndef ENTRY
#define ENTRY enter_plugin
#endif

#ifdef __cplusplus
extern "C" void ENTRY(void);
#else
void ENTRY(void);
#endif

__attribute__((noinline)) static void HELPER(void) { __asm__ volatile(""); }

void ENTRY(void) { HELPER(); }
