/* `stint report`: shows, merges and converts profiles. */
#ifndef STINT_REPORT_REPORT_H
#define STINT_REPORT_REPORT_H

int report_command(int argc, char **argv);

#endif
