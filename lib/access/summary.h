/* A summary: what the helper program found in a source, before any range or argument is known. For each
 * kernel it lists the accesses to buffers, with their offsets and guards as expressions. */
#ifndef YK_ACCESS_SUMMARY_H
#define YK_ACCESS_SUMMARY_H

#include <yoke/status.h>
#include <yoke/types.h>

enum {
    YK_SUMMARY_VERSION = 2, /* change it with the layout, or with any enum of this file */
    YK_SUMMARY_PARAMETERS = 128,
    YK_SUMMARY_BYTES = 16 << 20,
    YK_NODE_OPERANDS = 4
};

/* Integers wrap around at a node's width. Conditions have a width of 1. A value within a loop is that of the
 * present iteration, and after the loop that of the last. The order is by the number of operands. */
typedef enum yk_operation {
    YK_OP_CONSTANT, /* `value` */
    YK_OP_SCALAR,   /* the kernel's scalars[value] */
    YK_OP_OPAQUE,   /* anything, for the yk_opacity in `value` */
    YK_OP_EACH,     /* every number from 0 on, in turn */
    YK_OP_WORK_DIM,
    /* One operand. */
    YK_OP_GLOBAL_ID,
    YK_OP_LOCAL_ID,
    YK_OP_GROUP_ID,
    YK_OP_GLOBAL_SIZE,
    YK_OP_LOCAL_SIZE,
    YK_OP_GROUP_COUNT,
    YK_OP_GLOBAL_OFFSET,
    YK_OP_LOAD, /* from parameter `value` at this offset; the kernel does not write through that parameter */
    YK_OP_COUNTER, /* of a loop with these tests; `value` is 1 if the one test alone ends it, at its top */
    YK_OP_SHRUNK,  /* its operand after any number of divisions; `value` is 1 if they are signed */
    YK_OP_FITS_24, /* its operand if mul24 takes it, else anything; `value` is 1 if signed */
    YK_OP_TRUNCATE,
    YK_OP_EXTEND_U,
    YK_OP_EXTEND_S,
    YK_OP_NOT,
    /* Two. */
    YK_OP_BOTH,
    YK_OP_GUARD, /* an outer guard and one more condition; node 0 is the guard that always holds */
    YK_OP_EQUAL,
    YK_OP_LESS_U,
    YK_OP_LESS_S,
    YK_OP_ADD,
    YK_OP_SUBTRACT,
    YK_OP_MULTIPLY,
    YK_OP_DIVIDE_U,
    YK_OP_DIVIDE_S,
    YK_OP_REMAINDER_U,
    YK_OP_REMAINDER_S,
    YK_OP_SHIFT_LEFT,
    YK_OP_SHIFT_RIGHT_U,
    YK_OP_SHIFT_RIGHT_S,
    YK_OP_AND,
    YK_OP_OR,
    YK_OP_XOR,
    YK_OP_MIN_U,
    YK_OP_MIN_S,
    YK_OP_MAX_U,
    YK_OP_MAX_S,
    YK_OP_EITHER, /* one of the two */
    /* The sum of as many steps as a counter says, each of which may differ. In place of the step it may have
     * a test of the variable that they move. */
    YK_OP_DRIFT,
    /* Three: a condition, and the values if it holds and if not. */
    YK_OP_SELECT,
    /* Four: first, step, bound, and the loop's next test or node 0. The loop goes on only while first +
     * counter
     * * step compares with the bound as the yk_test bits in `value` say. */
    YK_OP_TEST,
    YK_OP_COUNT
} yk_operation;

typedef enum yk_opacity {
    YK_OPAQUE_OPERATION,
    YK_OPAQUE_LOADED,
    YK_OPAQUE_CARRIED, /* from one iteration to the next */
    YK_OPAQUE_POINTER,
    YK_OPAQUE_COUNT
} yk_opacity;

/* With none of the first three, the test is "less than". */
typedef enum yk_test {
    YK_TEST_GREATER = 1,
    YK_TEST_OR_EQUAL = 2,
    YK_TEST_UNEQUAL = 4,
    YK_TEST_SIGNED = 8,
    YK_TEST_SIGNED_FIRST = 16 /* how the varying side is extended to the bound's width */
} yk_test;

static inline unsigned yk_operand_count(yk_operation op)
{
    if (op >= YK_OP_SELECT)
        return 3 + (op == YK_OP_TEST);
    return (unsigned)(op >= YK_OP_GLOBAL_ID) + (op >= YK_OP_BOTH);
}

/* Operands are earlier nodes. */
typedef struct yk_node {
    yk_operation op;
    unsigned width;
    int64_t value;
    uint32_t operands[YK_NODE_OPERANDS];
} yk_node;

typedef enum yk_access_kind {
    YK_ACCESS_READ,
    YK_ACCESS_WRITE,
    YK_ACCESS_UPDATE,  /* an atomic sum, minimum or maximum whose result is not used */
    YK_ACCESS_ATOMIC,  /* any other atomic */
    YK_ACCESS_UNKNOWN, /* code that may do anything */
    YK_ACCESS_KINDS
} yk_access_kind;

typedef struct yk_location {
    const char *file; /* NULL if there is no place */
    unsigned line;
} yk_location;

typedef struct yk_access {
    yk_access_kind kind;
    unsigned parameter;
    uint32_t offset, guard; /* nodes */
    size_t size, alignment;
    bool is_volatile;
    bool certain;    /* it happens, to all of its bytes, for all ids and counters for which the guard holds */
    unsigned stored; /* writes with the same number, other than 0, store the same constant */
    yoke_type type;  /* of an update */
    yoke_op op;
    yk_location place;
} yk_access;

typedef enum yk_summary_kind {
    YK_TAKES_VALUE,
    YK_TAKES_GLOBAL,
    YK_TAKES_CONSTANT,
    YK_TAKES_LOCAL,
    YK_TAKES_OTHER, /* an image, a sampler or the like */
    YK_TAKES_KINDS
} yk_summary_kind;

typedef struct yk_summary_parameter {
    const char *name;
    yk_summary_kind kind;
    size_t size; /* of a value */
} yk_summary_parameter;

/* Up to 8 bytes of a value argument, on which an offset or a guard depends. */
typedef struct yk_scalar {
    unsigned parameter;
    size_t offset, size;
} yk_scalar;

typedef struct yk_kernel_summary {
    const char *name;
    size_t required_group[3]; /* or zeros */
    yk_location fence;        /* a memory fence other than a barrier */
    size_t parameter_count, scalar_count, node_count, access_count;
    yk_summary_parameter *parameters;
    yk_scalar *scalars;
    yk_node *nodes;
    yk_access *accesses;
} yk_kernel_summary;

/* It never changes, so any thread may use it. */
typedef struct yk_summary yk_summary;

static inline bool yk_takes_buffer(const yk_summary_parameter *parameter)
{
    return parameter->kind == YK_TAKES_GLOBAL || parameter->kind == YK_TAKES_CONSTANT;
}

/* Reads the helper's output, which may be any bytes. Where that is not a summary, or reports a failure, the
 * result is YOKE_ERROR_BUILD. */
yoke_status yk_summary_read(const char *text, size_t size, yk_summary **out);
void yk_summary_free(yk_summary *summary);

/* NULL if there is no such kernel. It lives as long as the summary. */
const yk_kernel_summary *yk_summary_find(const yk_summary *summary, const char *name);

#endif
