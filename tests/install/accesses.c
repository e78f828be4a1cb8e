/* Prints the accesses of kernel k of k.cl, for which the library needs its helper program. */
#include <yoke/yoke.h>

int main(void)
{
    yoke_manager *manager = NULL;
    yoke_kernel *kernel = NULL;
    yoke_arg any_buffer = yoke_out(NULL);
    int failed = yoke_manager_create(NULL, &manager) ||
                 yoke_kernel_create_from_file(manager, "k.cl", "k", NULL, &kernel) ||
                 yoke_kernel_print_accesses(kernel, &(yoke_range){.size = {8}}, &any_buffer, 1, stdout);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
    return failed;
}
