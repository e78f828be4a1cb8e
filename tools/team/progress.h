/* What rank 0 tells the user on the standard error: a passing line, if that is a terminal, and lasting notes.
 */
#ifndef TOOLS_PROGRESS_H
#define TOOLS_PROGRESS_H

#include "team.h"

void progress_show(const team *crew, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* `done` runs from 0 to 1. */
void progress_bar(const team *crew, const char *label, double done);

void progress_clear(void);

/* A line that starts with the program's name. */
void note(const team *crew, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
