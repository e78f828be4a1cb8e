/* Checks of the buffers, types and operations that primitives are given. */
#ifndef YK_PRIMITIVES_SHAPES_H
#define YK_PRIMITIVES_SHAPES_H

#include "primitives/call.h"

/* Whether they are one buffer, or wrap arrays that overlap. */
bool yk_share_rows(const yoke_buffer *a, const yoke_buffer *b);

yoke_status yk_check_apart(yk_operand a, yk_operand b);
yoke_status yk_check_op(yoke_op op);

/* The type is valid, and a row is a whole number of such elements. */
yoke_status yk_check_elements(const yoke_buffer *buffer, yoke_type type);

/* The type is valid, and a row is one such element. */
yoke_status yk_check_one_per_row(yk_operand operand, yoke_type type);

yoke_status yk_check_same_rows(yk_operand a, yk_operand b);
yoke_status yk_check_same_shape(yk_operand a, yk_operand b);

#endif
