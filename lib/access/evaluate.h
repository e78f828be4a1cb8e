/* The values of a summary's nodes in one run. An integer is a linear form that equals it modulo 2^width.
 * Nodes are evaluated when first needed, under the guards that hold then, and forgotten with those. */
#ifndef YK_ACCESS_EVALUATE_H
#define YK_ACCESS_EVALUATE_H

#include "access/derive.h"
#include "access/domain.h"

enum {
    YK_COUNT_BITS = 62, /* nothing happens more often */
    YK_GUARD_DEPTH = 64,
    YK_NODE_DEPTH = 120 /* bounds the stack */
};

typedef struct yk_axis {
    yk_linear item; /* the global id less the offset */
    yk_linear group, local, group_size, group_count;
} yk_axis;

typedef struct yk_checkpoint {
    yk_scope scope;
    uint32_t known;
} yk_checkpoint;

typedef struct yk_known {
    yk_linear value;
    uint32_t node, replaced;
} yk_known;

struct yk_evaluator;

/* Gives a node's value, and asks yk_value for those of its operands. */
typedef yk_linear (*yk_computation)(struct yk_evaluator *self, uint32_t node);

typedef struct yk_evaluator {
    yk_computation compute;
    const yk_kernel_summary *kernel;
    const yk_argument *arguments;
    yk_grid grid; /* with all three dimensions; `group` is zeros unless it is fixed */
    yk_axis axes[3];
    unsigned depth, guard_count;
    uint32_t known_count, known_room;
    uint32_t *places; /* of each node in `known`, plus 1 */
    yk_known *known;
    struct yk_open_guard {
        yk_checkpoint before;
        uint32_t node;
        bool possible;
    } guards[YK_GUARD_DEPTH];
    yk_domain domain;
} yk_evaluator;

/* evaluate.c. Free the evaluator with free(). It is NULL if memory runs out. */
yk_evaluator *yk_evaluator_create(const yk_kernel_summary *kernel, const yk_grid *grid,
                                  const yk_argument *arguments, yk_computation compute);
yk_checkpoint yk_save(const yk_evaluator *self);
void yk_restore(yk_evaluator *self, yk_checkpoint checkpoint);
yk_linear yk_value(yk_evaluator *self, uint32_t node);

/* Takes a node that has no value yet to lie within a range. */
yk_linear yk_suppose(yk_evaluator *self, uint32_t node, yk_interval range);

/* The value itself, as a number of its type. */
yk_linear yk_exact_value(yk_evaluator *self, uint32_t node, bool is_signed);
yk_linear yk_anything(yk_evaluator *self, unsigned width, yk_cause cause);

/* operations.c */
yk_linear yk_compute(yk_evaluator *self, uint32_t index);

/* arithmetic.c: the operations from YK_OP_ADD to YK_OP_XOR. */
yk_linear yk_arithmetic(yk_evaluator *self, const yk_node *node);

/* choices.c: selections, minima and maxima. */
yk_linear yk_choice(yk_evaluator *self, const yk_node *node);

/* counters.c. The first is lost unless the test bounds how far its variable has moved. */
yk_linear yk_tested_drift(yk_evaluator *self, const yk_node *test);
yk_linear yk_counter(yk_evaluator *self, const yk_node *node);

/* conditions.c. Both are false if no item can get there. The second first leaves the guards that it is not
 * in. */
bool yk_assume_condition(yk_evaluator *self, uint32_t node, bool holds);
bool yk_enter_guard(yk_evaluator *self, uint32_t guard);

#endif
