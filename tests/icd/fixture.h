/* The Yoke platform, called through its dispatch table, where no loader screens the arguments. */
#ifndef TESTS_ICD_FIXTURE_H
#define TESTS_ICD_FIXTURE_H

#include <CL/cl_icd.h>

#include "support/support.h"

#define assert_code(call, expected) ck_assert_int_eq(call, expected)
#define assert_cl(call) assert_code(call, CL_SUCCESS)

/* For a call whose last argument is &code, and that must fail. */
#define assert_refused(call, expected)                                                                       \
    do {                                                                                                     \
        cl_int code = CL_SUCCESS;                                                                            \
        ck_assert_ptr_null(call);                                                                            \
        assert_code(code, expected);                                                                         \
    } while (0)

#define NO_EVENTS 0, NULL, NULL

extern const cl_icd_dispatch *cl;
extern cl_platform_id the_platform;
extern cl_device_id the_device;
extern cl_context the_context;
extern cl_command_queue the_queue;

/* Sets the first three. `split` is for YOKE_SPLIT, or NULL; `device_keys` is as for test_manager. */
void find_platform(test_machine machine, const char *split, const char *device_keys);

/* Sets all. Unless find_platform came first, two devices with their own memory share each run evenly. */
void open_platform(void);

cl_command_queue new_queue(cl_command_queue_properties properties);
cl_mem new_buffer(size_t size);
cl_mem new_part(cl_mem parent, size_t offset, size_t size);
cl_program new_program(const char *source);

/* Of one program with the kernels that most tests need, which all work on uints:
 *   add(to, from, n)    to[i] = 3 * to[i] + from[i] + n, where `from` may be NULL
 *   place(to, w, h)     in a grid of w * h * any, writes what the work-item functions give
 *   tally(to, from)     counts from[i] % 8 by atomics
 *   gather(to, from, n) to[i] = from[to[i] % n] */
extern const char test_source[];
cl_kernel new_kernel(const char *name);

/* The code of the first call that fails. */
cl_int enqueue_add(cl_command_queue queue, cl_kernel add, cl_mem to, cl_mem from, cl_uint n, size_t items,
                   cl_event after, cl_event *event);

cl_uint first_word(cl_command_queue queue, cl_mem mem);
cl_int status_of(cl_event event);

#endif
