/* `stint run`: the time and memory of a command and all its descendants. */
#ifndef STINT_RUN_RUN_H
#define STINT_RUN_RUN_H

/* Gives the command's exit status, or 128 plus the signal that killed it. */
int run_command(int argc, char **argv);

#endif
