/* `stint study`: how each region changes across runs that are grouped by their tags. */
#ifndef STINT_STUDY_STUDY_H
#define STINT_STUDY_STUDY_H

/* argv[0] is "study". Gives the exit status. */
int study_command(int argc, char **argv);

#endif
