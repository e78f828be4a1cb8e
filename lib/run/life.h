/* A run's life: made from a call, in flight, and over. */
#ifndef YK_RUN_LIFE_H
#define YK_RUN_LIFE_H

#include "run/types.h"

/* Checks and copies a call's arguments. It needs no lock. */
yoke_status yk_run_create(yoke_kernel *kernel, const yoke_range *range, const yoke_arg *args,
                          size_t arg_count, yk_run **out);

/* For a run that is not in flight. */
void yk_run_free(yk_run *run);

/* Commands of the run are about to be added. The first time, that puts it in flight. */
void yk_run_open(yk_run *run);

/* No more are for now. A run without trouble ends by itself once they have retired, which may be at once. */
void yk_run_close(yk_run *run);

/* Some launch has changed bytes, or may have. */
void yk_run_note_begun(yk_run *run);

/* Whether the recovery has something to do for it. */
bool yk_run_has_trouble(const yk_run *run);

/* Takes it out of flight and tells of its failure. It frees the run, unless its caller is waiting. */
void yk_run_end(yk_run *run);

/* Tells whoever is to learn of it that a run has failed with yoke_last_error(). */
void yk_run_report(const yk_run *run, yoke_status status);

#endif
