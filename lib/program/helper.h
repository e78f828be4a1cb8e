/* Running yoke-analyze, the helper program that has clang read a source. Any thread may call it at any time.
 */
#ifndef YK_PROGRAM_HELPER_H
#define YK_PROGRAM_HELPER_H

#include "base/cache.h"
#include "program/text.h"

enum {
    YK_HELPER_SECONDS = 30
};

typedef struct yk_helper_call {
    const char *const *arguments; /* they end with NULL */
    const char *input;
    size_t input_size;
    size_t lines, most_bytes; /* of the answer */
    double seconds;
} yk_helper_call;

/* Appends the answer, which may have fewer lines or be cut short. A helper that is missing, gives nothing or
 * takes too long gives YOKE_ERROR_BUILD, with the reason as the last error. */
yoke_status yk_helper_run(const yk_helper_call *call, yk_text *answer);

/* Of the helper's build, for caching its answers. It fails in the same way. */
yoke_status yk_helper_key(yk_key *out);

#endif
