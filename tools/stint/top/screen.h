/* The whole of the terminal on stdout, borrowed. It is given back on any signal that ends or stops us. */
#ifndef STINT_TOP_SCREEN_H
#define STINT_TOP_SCREEN_H

#include <stint/base/buffer.h>

typedef struct {
    size_t width, height;
} screen_size;

/* Besides these, a key is its byte. */
enum { KEY_NONE = -1, KEY_LEFT = 256, KEY_RIGHT, KEY_REDRAW, KEY_HANG_UP };

/* Gives false if stdout is no terminal that can be drawn on. */
bool open_screen(void);
void close_screen(void);

/* Takes the screen if need be. Gives false while we are in the background. */
bool hold_screen(screen_size *size);

/* Replaces the screen's text with as many of the lines as fit. */
void draw_screen(stinti_buffer *out, screen_size size, const char *lines);

/* Also gives KEY_REDRAW when the window has changed, or has been someone else's. */
int wait_for_key(int milliseconds);

#endif
