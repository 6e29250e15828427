/* `stint diff`: what changed between two profiles, or two folders of repeated runs. */
#ifndef STINT_DIFF_DIFF_H
#define STINT_DIFF_DIFF_H

/* argv[0] is "diff". Gives the exit status. */
int diff_command(int argc, char **argv);

#endif
