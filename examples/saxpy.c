/* y = a x + y on every device: cc saxpy.c $(pkg-config --cflags --libs yoke) */
#include <stdio.h>
#include <yoke/yoke.h>

#define N 1000000

static const char source[] = "__kernel void saxpy(float a, __global const float *x, __global float *y)\n"
                             "{ size_t i = get_global_id(0); y[i] += a * x[i]; }";

int main(void)
{
    static float values[N];
    for (int i = 0; i < N; i++)
        values[i] = (float)i;
    float a = 2;

    yoke_manager *manager = NULL;
    yoke_kernel *saxpy = NULL;
    yoke_buffer *x = NULL, *y = NULL;
    int failed = yoke_manager_create(NULL, &manager) ||
                 yoke_kernel_create(manager, source, "saxpy", NULL, &saxpy) ||
                 yoke_stretched_create(manager, N, sizeof(float), &x) ||
                 yoke_stretched_create(manager, N, sizeof(float), &y);
    yoke_arg args[] = {yoke_value(&a, sizeof a), yoke_buffer_arg(x), yoke_buffer_arg(y)};
    failed = failed || yoke_buffer_write(x, 0, N, values) || yoke_buffer_write(y, 0, N, values) ||
             yoke_run(saxpy, N, args, 3) || yoke_buffer_read(y, 0, N, values);
    if (failed)
        fprintf(stderr, "saxpy: %s\n", yoke_last_error());
    else
        printf("y[%d] = %.0f\n", N - 1, values[N - 1]);

    yoke_buffer_destroy(x);
    yoke_buffer_destroy(y);
    yoke_kernel_destroy(saxpy);
    yoke_manager_destroy(manager);
    return failed;
}
