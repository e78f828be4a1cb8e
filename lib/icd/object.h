/* What every OpenCL object of the Yoke platform shares: its dispatch table, its references and its validity.
 */
#ifndef YK_ICD_OBJECT_H
#define YK_ICD_OBJECT_H

#include <stdatomic.h>
#include <stdbool.h>

#include <CL/cl_icd.h>

typedef enum yk_kind_of_object {
    YK_CONTEXT = 1,
    YK_QUEUE,
    YK_MEM,
    YK_PROGRAM,
    YK_KERNEL,
    YK_EVENT
} yk_kind_of_object;

enum {
    YK_OBJECT_SIZE = 256 /* the most that one takes */
};

#define YK_ASSERT_OBJECT_FITS(type) _Static_assert(sizeof(type) <= YK_OBJECT_SIZE, #type " outgrows its slot")

typedef struct yk_object {
    const cl_icd_dispatch *dispatch; /* first, where the loader looks */
    _Atomic yk_kind_of_object kind;  /* 0 once it is gone */
    atomic_uint references;          /* the program's */
    atomic_uint holds;               /* those, and the driver's own */
    void (*destroy)(void *self);
    cl_context context; /* held; NULL for a context */
    struct yk_object *next_free;
} yk_object;

/* dispatch.c fills it. */
extern cl_icd_dispatch yk_dispatch_table;

/* Zeros, with one reference; NULL if memory runs out. `destroy` may be NULL, and does not free the object
 * itself. */
void *yk_object_create(yk_kind_of_object kind, cl_context context, void (*destroy)(void *self));

/* Whether a handle, which may be any bits, is a live object of that kind. */
bool yk_is(yk_kind_of_object kind, const void *handle);

/* The driver's own references. The last may wait for queued work and call the program. Both take NULL. */
void yk_hold(void *object);
void yk_drop(void *object);

/* The program's. They return `invalid` for a bad handle. */
cl_int yk_retain(yk_kind_of_object kind, void *handle, cl_int invalid);
cl_int yk_release(yk_kind_of_object kind, void *handle, cl_int invalid);

/* Ends a call that makes an object: the object if `code` is CL_SUCCESS, and else NULL. After a failure it
 * releases the object. `object` and `code_out` may be NULL. */
void *yk_hand_out(void *object, cl_int code, cl_int *code_out);

#endif
