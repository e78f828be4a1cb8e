/* Checks of the buffers, types and operations that primitives are given. */
#ifndef YK_PRIMITIVES_SHAPES_H
#define YK_PRIMITIVES_SHAPES_H

#include "primitives/call.h"

/* Whether they are one buffer, or wrap arrays that overlap. */
bool yk_share_rows(const yoke_buffer *a, const yoke_buffer *b);

yoke_status yk_check_apart(yk_operand a, yk_operand b);
yoke_status yk_check_op(yoke_op op);
yoke_status yk_check_order(yoke_order order);

/* The type is valid, and a row is a whole number of such elements. */
yoke_status yk_check_elements(const yoke_buffer *buffer, yoke_type type);

/* The type is valid, and a row is one such element. */
yoke_status yk_check_one_per_row(yk_operand operand, yoke_type type);

/* A row is `count` integers of 1, 2, 4 or 8 bytes, or one. */
yoke_status yk_check_words(yk_operand operand, size_t count);
yoke_status yk_check_word_rows(yk_operand operand);

/* `mask` is NULL, or has such an integer for each row. */
yoke_status yk_check_optional_mask(yk_operand operand, yoke_buffer *mask);

/* A row is `count` unsigned integers of 4 or 8 bytes, which can hold `greatest`. */
yoke_status yk_check_index_rows(yk_operand operand, size_t count, size_t greatest);

/* A target has at least `rows` rows. */
yoke_status yk_check_room(yk_operand target, size_t rows);

yoke_status yk_check_same_row_size(yk_operand a, yk_operand b);
yoke_status yk_check_same_rows(yk_operand a, yk_operand b);
yoke_status yk_check_same_shape(yk_operand a, yk_operand b);

#endif
