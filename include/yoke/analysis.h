/* What a kernel touches, as Yoke reads it from the source. */
#ifndef YOKE_ANALYSIS_H
#define YOKE_ANALYSIS_H

#include <stdio.h>

#include <yoke/run.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Prints which bytes of each buffer the items of such a run may read and write, and why they could not be
 * split, with the source line. Nothing is run. A merge is checked, and other declarations count only if
 * trusted. A buffer that is NULL is of any size, and a value that is NULL is any value. Where the source
 * cannot be analysed, it prints why and succeeds. A range or an argument that yoke_run would refuse gives
 * YOKE_ERROR_ARGUMENT, and a stream that fails YOKE_ERROR_FILE. */
yoke_status yoke_kernel_print_accesses(yoke_kernel *kernel, const yoke_range *range, const yoke_arg *args,
                                       size_t arg_count, FILE *stream);

#ifdef __cplusplus
}
#endif

#endif
