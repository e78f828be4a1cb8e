/* The parts of yoke-analyze, which turns OpenCL C into the summary of lib/access/summary.h. It lives for one
 * source, so it frees nothing, and a failure ends it. */
#ifndef TOOLS_ANALYZE_ANALYZE_H
#define TOOLS_ANALYZE_ANALYZE_H

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

#include "access/summary.h"

#define TEXT_NOW(number) #number
#define TEXT(number) TEXT_NOW(number)

/* SPIR's address spaces. */
enum {
    SPACE_PRIVATE,
    SPACE_GLOBAL,
    SPACE_CONSTANT,
    SPACE_LOCAL,
    SPACE_GENERIC
};

enum {
    SCALAR_SHIFT =
        8 /* until the output, a scalar's value is its offset shifted by this, plus its parameter */
};

/* A yk_node while the graph is built. Equal expressions are one node. */
typedef struct node {
    yk_operation op;
    unsigned width;
    int64_t value;
    struct node *operands[YK_NODE_OPERANDS];
    size_t home;        /* the last block in which it may get a new value */
    struct node *step;  /* of an induction variable, whose first operand is then its first value */
    const void *mark;   /* of the walk that saw it last */
    struct node *found; /* by that walk */
    size_t number;      /* in the output, plus 1 */
} node;

/* Blocks are numbered in reverse postorder, so only a loop's back edges lead to lower numbers. */
typedef struct block {
    LLVMBasicBlockRef code;
    size_t number;
    size_t successor_count, predecessor_count;
    struct block **successors, **predecessors;
    struct block *dominator;
    struct block *loop;  /* the header of the innermost loop around it, which may be itself */
    struct block *outer; /* of a header: the next loop's */
    node *condition;     /* under which it runs once its dominator has */
    node *guard, *counter;
    const void *mark;
} block;

typedef struct access_site {
    yk_access access; /* but for its nodes and place */
    node *offset, *guard;
    block *block;
    LLVMValueRef instruction;
} access_site;

__extension__ typedef unsigned __int128 parameter_set;

/* The parameters that a pointer may come from. */
typedef struct origin {
    parameter_set parameters;
    bool other;   /* or from memory that is no parameter's */
    bool unknown; /* or from anywhere */
} origin;

typedef struct kernel {
    LLVMValueRef function;
    LLVMTargetDataRef layout;
    size_t parameter_count, block_count, site_count, carried_count;
    yk_summary_parameter parameters[YK_SUMMARY_PARAMETERS];
    parameter_set written;
    block **blocks;
    access_site *sites;
    LLVMValueRef *carried; /* the phis of loop headers that have a node */
    LLVMValueRef fence;
} kernel;

/* support.c */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *allocate(size_t count, size_t size);
void *with_room(void *array, size_t count,
                size_t size);                 /* for one more; `array` came from here, or is NULL */
void **slot_of(const void *key, size_t part); /* one table for all; a new slot holds NULL */
bool starts_with(const char *text, const char *start);

#define APPEND(array, count, element)                                                                        \
    ((array) = with_room(array, count, sizeof *(array)), (array)[count] = (element), (count)++)

/* main.c: element `index` of a list that clang attaches to a kernel, or NULL. */
LLVMValueRef kernel_note(LLVMValueRef function, const char *name, unsigned index);

/* survey.c: answers a request on standard input. It is true if that then holds a text to summarise. */
bool survey(const char *topic, char **options, int option_count);

extern const char language_flags[];

/* front_end.c: compiles standard input, with every call inlined and variables in SSA form. */
LLVMModuleRef compile_input(char **options, int option_count);
bool was_volatile(LLVMValueRef instruction);

/* graph.c */
node *constant(unsigned width, int64_t value);
node *make(yk_operation op, unsigned width, int64_t value, node *a, node *b);
node *make_distinct(yk_operation op, unsigned width, int64_t value, const block *home);
node *binary(yk_operation op, node *a, node *b);
node *resize(node *value, unsigned width, bool is_signed);
node *choose(node *condition, node *a, node *b);
bool is_flag(const node *value); /* one of two constants */
node *always(void);
node *negate(node *condition);
node *both(node *a, node *b);
node *one_of(node *a, node *b);
node *guarded(node *guard, node *condition);

/* flow.c. find_blocks returns false if a loop can be entered in the middle. */
bool find_blocks(kernel *self);
block *block_of(LLVMValueRef instruction);
block *block_at(LLVMBasicBlockRef code); /* NULL if it is never reached */
bool is_in_loop(const block *inner, const block *header);
block *only_exit(const kernel *self, const block *header); /* the one block that can leave a loop, or NULL */
void find_guards(kernel *self);
node *edge_condition(kernel *self, block *from, const block *to, const block *since);

/* values.c. A pointer's value is its offset in bytes from its origin. */
node *value_of(kernel *self, LLVMValueRef value);
node *lane_of(kernel *self, LLVMValueRef value, unsigned lane);
node *incoming(kernel *self, LLVMValueRef phi, bool from_within);
unsigned width_of(LLVMTypeRef type); /* 0 unless it is a pointer, or made of integers of up to 64 bits */

/* pointers.c */
bool is_pointer(LLVMValueRef value);
origin origin_of(const kernel *self, LLVMValueRef pointer);
int only_parameter(const kernel *self, LLVMValueRef pointer);             /* or -1 */
node *comes_from(kernel *self, LLVMValueRef pointer, unsigned parameter); /* holds at least when it does */
node *element_offset(kernel *self, LLVMValueRef gep);

/* builtins.c */
typedef struct callee {
    char name[64];         /* "" unless it is a built-in function or an intrinsic */
    const char *signature; /* its mangled parameters */
    const char *assembly;  /* or NULL */
} callee;

callee callee_of(LLVMValueRef call);
bool has_signed_operands(const callee *function);
size_t pointee_size(const callee *function);
node *builtin_value(kernel *self, LLVMValueRef call, unsigned lane); /* or NULL */

/* loops.c */
void close_loops(kernel *self);
bool follows_counters(const access_site *site);

/* atomics.c. Each fills in the kind, and for an update its type and operation. */
void mark_exchange_loops(kernel *self);
bool is_in_exchange_loop(LLVMValueRef instruction, yk_access *out);
bool describe_atomic(LLVMValueRef call, const callee *function, yk_access *out);

/* accesses.c, branches.c */
void find_accesses(kernel *self);
void assume_anything(kernel *self, LLVMValueRef instruction);
void join_branches(kernel *self);

/* output.c */
void output_kernel(const kernel *self);
_Noreturn void output_end(const char *error);

#define EACH_INSTRUCTION(it, code)                                                                           \
    for (LLVMValueRef it = LLVMGetFirstInstruction(code); (it); (it) = LLVMGetNextInstruction(it))

#endif
