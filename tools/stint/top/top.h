/* `stint top`: follows a running program through its checkpoint file. */
#ifndef STINT_TOP_TOP_H
#define STINT_TOP_TOP_H

int top_command(int argc, char **argv);

#endif
