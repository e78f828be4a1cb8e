/* A passing line on the standard error, if that is a terminal. */
#ifndef TOOLS_PROGRESS_H
#define TOOLS_PROGRESS_H

#include "team.h"

void progress_show(const team *crew, const char *format, ...) __attribute__((format(printf, 2, 3)));
void progress_clear(void);

#endif
