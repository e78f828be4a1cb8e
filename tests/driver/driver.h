/* A test driver that wraps the real ones. A program that is linked with it has its OpenCL calls pass through
 * here on their way to the ICD loader, so it works over PoCL, Oclgrind and a GPU alike. */
#ifndef TESTS_DRIVER_DRIVER_H
#define TESTS_DRIVER_DRIVER_H

#include <stdbool.h>
#include <stddef.h>

typedef enum driver_fault {
    DRIVER_REFUSE,    /* the call does nothing and returns CL_OUT_OF_RESOURCES */
    DRIVER_NO_MEMORY, /* the same with CL_MEM_OBJECT_ALLOCATION_FAILURE */
    DRIVER_BREAK,     /* a command is accepted, does half of its work, and fails; only its event tells */
    DRIVER_LOSE,      /* from this call on, all that concerns its device fails, also commands under way */
    DRIVER_FAULT_COUNT
} driver_fault;

/* Sets `fault` to strike the n-th call, from 0, among those that it can strike and whose name matches the
 * fnmatch pattern `calls`. */
void driver_arm(driver_fault fault, const char *calls, size_t n);

/* The name of the call that was struck, or NULL. Lost devices stay lost. */
const char *driver_disarm(void);

/* Brings lost devices back. */
void driver_revive(void);

typedef enum driver_clock {
    CLOCK_TRUE,
    CLOCK_ZERO,
    CLOCK_BACKWARDS, /* commands end before they start */
    CLOCK_WILD,
    CLOCK_ABSENT
} driver_clock;

/* Whose name the platform bears beside its own. */
typedef enum driver_vendor {
    VENDOR_REAL,
    VENDOR_NVIDIA,
    VENDOR_INTEL,    /* a late allocation fails with CL_OUT_OF_RESOURCES, and pinning needs its own flag */
    VENDOR_OLD_INTEL /* the same without that flag */
} driver_vendor;

/* How every device differs from the real one. Zero leaves a field as it is. */
typedef struct driver_quirks {
    size_t memory;         /* reported and enforced */
    size_t max_allocation; /* likewise */
    size_t max_group;      /* likewise */
    size_t free_memory;    /* enforced for each context but not reported, as if others used the rest */
    bool allocates_late;   /* a buffer that does not fit is created, and fails at first use */
    bool discrete;         /* a GPU with memory of its own */
    bool defers_writes;    /* a blocking write happens only at its queue's next command or clFinish */
    bool blocks;           /* a command is done when its enqueue returns */
    bool sparse;           /* a buffer of 1 GiB or more takes memory only where it is not zero; needs PoCL */
    unsigned address_bits; /* reported */
    double seconds_per_item; /* that a launch takes longer */
    driver_vendor vendor;
    driver_clock clock;
    void (*before_call)(const char *name);
} driver_quirks;

/* Call it while no other thread uses OpenCL. */
void driver_set_quirks(driver_quirks wanted);

/* The references that the program holds on OpenCL objects. */
size_t driver_live_objects(void);

/* The device memory that the buffers of a cl_context take. */
size_t driver_device_bytes(const void *context);

/* The first call, or NULL, that was given a handle that the program did not hold, or that some real driver
 * gets wrong: a fill past pattern 2^31, or on a `discrete` device a launch of 2^32 items in a dimension or
 * with an offset of 2^31, or a rectangle that leaves the buffer's whole lines. Such a call is refused. */
const char *driver_misused_call(void);

/* For a test that has destroyed all that it made: no call was misused, and no object is left. */
#define assert_driver_clean()                                                                                \
    do {                                                                                                     \
        ck_assert_pstr_eq(driver_misused_call(), NULL);                                                      \
        ck_assert_uint_eq(driver_live_objects(), 0);                                                         \
    } while (0)

#endif
