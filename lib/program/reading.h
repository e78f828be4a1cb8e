/* What clang finds in the very text that a device's driver compiles: facts about each kernel, the edits that
 * let it run in pieces, and the summary of its accesses. Whatever clang does not tell is answered the safe
 * way. */
#ifndef YK_PROGRAM_READING_H
#define YK_PROGRAM_READING_H

#include "access/summary.h"
#include "program/inquiry.h"

/* Start from {0}. */
typedef struct yk_reading {
    bool is_made;

    /* Private. */
    json_object *facts; /* NULL if there are none */
    char *doubt;        /* NULL, or why the driver may compile something else than clang did */
    char *answer;       /* until the summary is read from it */
    yk_summary *summary;
} yk_reading;

/* Fails only if memory runs out. Unless it `may_probe`, it leaves a reading unmade that would take a build.
 * Call it outside yk_driver_lock. */
yoke_status yk_reading_make(const yoke_device *device, const yk_recipe *recipe, yk_topic topic,
                            bool may_probe, yk_reading *out);
void yk_reading_free(yk_reading *reading);

/* It lives as long as the reading. Where there is none, the result is YOKE_ERROR_BUILD. */
yoke_status yk_reading_summary(yk_reading *reading, const yk_summary **out);

/* Those of the yk_mention bits that the kernel may use, with the functions that it calls. */
unsigned yk_reading_uses(const yk_reading *reading, const char *kernel, unsigned mentions);

/* Gives the parameters their sizes and alignments. */
void yk_reading_measure(const yk_reading *reading, const yk_catalogue *catalogue);

/* Whether the source may fall back to float by itself on a device that lacks fp64. */
bool yk_reading_may_lower_precision(const yk_reading *reading);

/* Whether a second build is known to behave as the first: it would not share the program's variables. */
bool yk_reading_allows_rebuilds(const yk_reading *reading);

/* Lists for edits.h, or NULL: those that make a kernel its own entry, and those that keep the source from
 * clashing with the macros for work-item functions. */
json_object *yk_reading_entry_edits(const yk_reading *reading, const char *kernel);
json_object *yk_reading_renames(const yk_reading *reading);

#endif
