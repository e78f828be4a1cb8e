/* Element types as kernels name them. */
#ifndef YK_PRIMITIVES_TYPES_H
#define YK_PRIMITIVES_TYPES_H

#include "base/format.h"
#include "primitives/call.h"

typedef struct yk_short_options {
    char text[96];
} yk_short_options;

bool yk_type_floating(yoke_type type);
bool yk_type_signed(yoke_type type);

/* Such as "uint". */
const char *yk_type_name(yoke_type type);

/* The type whose arithmetic wraps around as this one's should. */
yoke_type yk_wrapping_type(yoke_type type);

/* An unsigned OpenCL type of 1, 2, 4, 8 or 16 bytes. */
const char *yk_word_name(size_t bytes);

/* The widest such word that `bytes` and the buffer's address are multiples of. Devices may work directly in a
 * wrapped array, however it is aligned. */
size_t yk_widest_word(const yoke_buffer *buffer, size_t bytes);

/* The unsigned type that can number `rows` rows. */
yoke_type yk_index_type(size_t rows);

/* The build options that kernels/primitives/combine.h takes. */
yk_short_options yk_combine_options(yoke_type type, yoke_op op);

/* Those of kernels/primitives/key.h, and its `flip`. */
yk_short_options yk_key_options(yoke_type type);
uint64_t yk_flip(yoke_order order);

/* Those of kernels/primitives/mask.h, after a space. `mask` may be NULL. */
yk_short_options yk_mask_options(const yoke_buffer *mask, size_t row_length);

/* With digits enough to read the same value back. */
yk_short_text yk_number_text(yoke_type type, const void *element);

#endif
