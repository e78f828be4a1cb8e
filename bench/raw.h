/* Plain OpenCL on one of Yoke's devices, as the yardstick. A failure ends the program. */
#ifndef BENCH_RAW_H
#define BENCH_RAW_H

#include <yoke/opencl.h>

typedef struct raw_device {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue; /* its own, without profiling */
} raw_device;

void raw_must(cl_int code);
raw_device raw_open(const yoke_device *device);
void raw_close(raw_device *device);
cl_kernel raw_kernel(const raw_device *device, const char *source, const char *name);
cl_mem raw_buffer(const raw_device *device, size_t bytes);

/* The seconds that StarPU takes to run the kernel on resident data and wait; 0 if it is not installed, or
 * cannot use the device. The kernel takes one buffer and one uint. */
double starpu_seconds(const raw_device *device, const char *source, const char *name, size_t items,
                      cl_uint value);

#endif
