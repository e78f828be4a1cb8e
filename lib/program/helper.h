/* Running yoke-analyze, the helper program that summarises a source. Any thread may call it at any time. */
#ifndef YK_PROGRAM_HELPER_H
#define YK_PROGRAM_HELPER_H

#include "access/summary.h"

enum {
    YK_HELPER_SECONDS = 30
};

/* The summary of `text`, from the cache if it is there. `options` are clang's, and end with NULL. A helper
 * that is missing, fails or takes more than `seconds` gives YOKE_ERROR_BUILD, with the reason as the last
 * error. */
yoke_status yk_helper_summarize(const char *text, const char *const *options, double seconds,
                                yk_summary **out);

#endif
