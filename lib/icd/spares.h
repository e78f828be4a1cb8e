/* The buffers behind a context's memory objects. A released one is kept for the next of its size, since array
 * libraries make a buffer for each result, and a driver takes longer to allocate it than to fill it. */
#ifndef YK_ICD_SPARES_H
#define YK_ICD_SPARES_H

#include "icd/types.h"

/* A stretched buffer of so many zero bytes. */
yoke_status yk_spares_take(cl_context context, size_t size, yoke_buffer **out);

/* Keeps or destroys a buffer that was taken, and never mapped. Its commands may still be under way. */
void yk_spares_give(cl_context context, yoke_buffer *buffer);

void yk_spares_free(cl_context context);

#endif
