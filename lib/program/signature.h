/* The kernels of a program and their parameters. */
#ifndef YK_PROGRAM_SIGNATURE_H
#define YK_PROGRAM_SIGNATURE_H

#include <yoke/kernel.h>

#include "platform/device.h"

typedef enum yk_parameter_kind {
    YK_PARAMETER_UNKNOWN, /* the driver does not say */
    YK_PARAMETER_GLOBAL,
    YK_PARAMETER_CONSTANT,
    YK_PARAMETER_LOCAL,
    YK_PARAMETER_VALUE,
    YK_PARAMETER_OPAQUE, /* an image, sampler, pipe or queue */
    YK_PARAMETER_KIND_COUNT
} yk_parameter_kind;

typedef struct yk_parameter {
    yk_parameter_kind kind;
    bool is_const, is_restrict, is_volatile;
    size_t size;       /* of a value; 0 if unknown */
    char *name, *type; /* "" if unknown */
    size_t alignment;  /* of what a buffer holds; 0 until clang has told it */
} yk_parameter;

typedef struct yk_signature {
    char *name;
    size_t count;
    yk_parameter *parameters;
    char *symbol;     /* the name as the driver has it */
    char *attributes; /* as it tells them; "" if it does not */
} yk_signature;

typedef struct yk_catalogue {
    size_t count;
    yk_signature *kernels;
} yk_catalogue;

/* One of OpenCL's scalar or vector types. */
typedef struct yk_built_in {
    size_t scalar_size, lanes;
    bool floating; /* float or double */
} yk_built_in;

/* Of a type such as "float4", or of what "float4*" points to; all zero for any other. */
yk_built_in yk_built_in_named(const char *type);

static inline bool yk_parameter_is_buffer(const yk_parameter *parameter)
{
    return parameter->kind == YK_PARAMETER_GLOBAL || parameter->kind == YK_PARAMETER_CONSTANT;
}

/* Call it within yk_driver_lock. */
yoke_status yk_create_cl_kernel(const yoke_device *device, cl_program program, const char *symbol,
                                const char *suffix, cl_kernel *out);

/* Asks the driver, within yk_driver_lock. Only built-in types get a size. Free `out` also on failure. */
yoke_status yk_catalogue_query(const yoke_device *device, cl_program program, yk_catalogue *out);
void yk_catalogue_free(yk_catalogue *catalogue);

/* Fails with a list of the kernels that there are. */
yoke_status yk_catalogue_find(const yk_catalogue *catalogue, const char *name, const yk_signature **out);

/* Whether a value, or what a buffer holds, is of a type that only the compiler can measure. */
bool yk_lacks_sizes(const yk_signature *signature);
bool yk_lacks_alignments(const yk_signature *signature);

/* Whether generated code can spell the parameter's type. */
bool yk_parameter_has_type(const yk_parameter *parameter);

/* The alignment that a kernel may count on in a buffer whose items take `item_bytes`. */
size_t yk_parameter_alignment(const yk_parameter *parameter, size_t item_bytes);

/* Whether both take the same arguments. */
bool yk_signatures_agree(const yk_signature *a, const yk_signature *b);

/* Puts `kernel "assign", argument 2 (centres): ` before the last error and returns `status`. */
yoke_status yk_fail_in_parameter(yoke_status status, const yk_signature *signature, size_t index);

#endif
