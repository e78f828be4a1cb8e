/* The element types and operations of merges and primitives, on the host. */
#ifndef YK_BASE_ELEMENTS_H
#define YK_BASE_ELEMENTS_H

#include <yoke/types.h>

typedef union yk_number {
    uint32_t u32;
    int32_t i32;
    uint64_t u64;
    int64_t i64;
    float f32;
    double f64;
} yk_number;

bool yk_type_valid(yoke_type type);
bool yk_op_valid(yoke_op op);
size_t yk_type_size(yoke_type type);

/* Writes the one element that `op` leaves every other unchanged by. */
void yk_identity(yoke_type type, yoke_op op, void *element);

/* into[i] = into[i] op from[i] */
void yk_combine(yoke_type type, yoke_op op, void *into, const void *from, size_t count);

/* Where an element of `from` differs from that of `before`, it replaces that of `into`. Any of the `bytes`
 * after the last whole element stay. */
void yk_take_changes(size_t element_size, void *into, const void *before, const void *from, size_t bytes);

/* `size` is not 0. */
bool yk_all_zero(const void *bytes, size_t size);

#endif
