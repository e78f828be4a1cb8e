/* Programs and their kernels. */
#ifndef YK_ICD_PROGRAM_H
#define YK_ICD_PROGRAM_H

#include "icd/types.h"
#include "program/limits.h"
#include "program/module.h"
#include "program/text.h"

/* Only with this option does a kernel tell its arguments. A build without any options has it, as on PoCL. */
#define YK_ARGUMENT_INFO "-cl-kernel-arg-info"

/* What a build, a compilation or a link leaves. */
typedef struct yk_product {
    cl_build_status status;
    cl_program_binary_type type;
    char *options, *log;
    yk_text units;
    yk_module *module;     /* of an executable that is built */
    yoke_kernel **kernels; /* by its catalogue, each made at first need and shared by all its cl_kernels */
} yk_product;

struct _cl_program {
    yk_object object;
    char *source; /* NULL if it comes from a binary or a link */
    bool is_linked;
    pthread_mutex_t mutex; /* guards the rest */
    yk_product product;
    size_t kernel_count; /* of cl_kernels that live */
};
YK_ASSERT_OBJECT_FITS(struct _cl_program);

/* kernel.c */
struct _cl_kernel {
    yk_object object;
    cl_program program; /* held */
    const yk_signature *signature;
    yoke_kernel *kernel; /* NULL if it takes an image or a sampler, which can never be set */
    struct yk_setting {
        yoke_arg arg; /* its kind is 0 until it is set */
        cl_mem mem;   /* not held, so it is checked at each launch */
        void *value;
    } * settings;
    yk_kernel_limits limits;
};
YK_ASSERT_OBJECT_FITS(struct _cl_kernel);

/* NULL if memory runs out. */
cl_program yk_program_create(cl_context context);

void yk_product_free(yk_product *product);

#endif
