/* A buffer as YOKE_CHECK's rehearsals see it: a private, whole copy between two margins that catch accesses
 * just out of bounds. */
#ifndef YK_RUN_CHECK_COPY_H
#define YK_RUN_CHECK_COPY_H

#include "run/check_values.h"
#include "run/request.h"

/* What stands in the rows that a part of the run may not read. With any decoy, a merge starts from
 * its identity. */
typedef enum yk_decoy {
    YK_DECOY_NONE,    /* the true rows, and zeros in a yoke_out */
    YK_DECOY_NEAREST, /* the nearest row that it may read, which is as safe to use as the true one */
    YK_DECOY_UNLIKE   /* something far from the true row */
} yk_decoy;

typedef struct yk_copy {
    const yk_use *use;
    size_t arg; /* the first that names the buffer */
    bool merges, reads;
    yoke_device *device;
    yk_values values;
    size_t before, bytes, after; /* of the margin, the rows and the other margin */
    cl_mem memory;

    /* Each points at row 0 of an image with margins. */
    char *original;
    char *given, *got; /* before and after the latest launch */
    char *expected;    /* after the whole run */
    char *merged;      /* the parts' results so far, for a merge */
} yk_copy;

/* `copy` starts as zeros, and may be closed in any state. Nothing here counts in the statistics. */
yoke_status yk_copy_open(yk_copy *copy, const yk_request *request, size_t arg, yoke_device *device);
void yk_copy_close(yk_copy *copy);

/* Puts on the device what the items may read, and decoys everywhere else. */
yoke_status yk_copy_give(yk_copy *copy, yk_span items, yk_decoy decoy);
yoke_status yk_copy_fetch(yk_copy *copy);

/* Whether the run is trusted to write every byte, wherever its items like. */
bool yk_is_whole_output(const yk_use *use);

/* After all items have run with YK_DECOY_UNLIKE: the first element of such an output that was left as given,
 * then and in the whole run; or the copy's size. */
size_t yk_copy_find_unwritten(const yk_copy *copy);

/* Whether a byte has changed that the items may not write; `at` counts from row 0. */
bool yk_copy_find_stray_write(const yk_copy *copy, yk_span items, ptrdiff_t *at);

#endif
