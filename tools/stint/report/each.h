/* `stint report --each`: many profiles in one CSV, without merging them. */
#ifndef STINT_REPORT_EACH_H
#define STINT_REPORT_EACH_H

#include "request.h"

/* Writes the profiles, or folders of them, to the request's one output. Gives false after saying why. */
bool write_each(report_request *request, char *const *names, size_t count);

#endif
