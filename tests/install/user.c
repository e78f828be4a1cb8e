/* A user's program, as C and as C++. It needs the built-in kernels and the headers for users' kernels, which
 * must work with no source tree. */
#include <stdio.h>

#include <yoke/yoke.h>

static const char source[] = "#include <yoke/real.h>\n"
                             "kernel void square(global uint *out) {\n"
                             "    real i = get_global_id(0);\n"
                             "    out[get_global_id(0)] = (uint)(i * i);\n"
                             "}\n";

int main(void)
{
    yoke_manager *manager = NULL;
    yoke_buffer *squares = NULL;
    yoke_kernel *kernel = NULL;
    uint32_t sum = 0;
    bool failed = yoke_manager_create(NULL, &manager) ||
                  yoke_stretched_create(manager, 1000, sizeof sum, &squares) ||
                  yoke_kernel_create(manager, source, "square", NULL, &kernel);
    yoke_arg out = yoke_out(squares);
    failed = failed || yoke_run(kernel, 1000, &out, 1) || yoke_reduce(squares, YOKE_U32, YOKE_SUM, &sum);
    if (failed)
        fprintf(stderr, "%s\n", yoke_last_error());
    else
        printf("Yoke %s: %u\n", yoke_version(), sum);
    yoke_kernel_destroy(kernel);
    yoke_buffer_destroy(squares);
    yoke_manager_destroy(manager);
    return failed;
}
