/* The machines and kinds of buffer that every primitive is tried on, and plain references for elements. */
#ifndef TESTS_PRIMITIVES_FIXTURE_H
#define TESTS_PRIMITIVES_FIXTURE_H

#include "support/support.h"

typedef enum setup {
    ON_CPU,
    ON_GROUPS,        /* a GPU's kernels, under Oclgrind's checks */
    ON_CHAINS,        /* the same with the single-pass ones */
    ON_WRAPPED,       /* two devices that work in place */
    ON_CLONED,        /* two with memory of their own */
    ON_LITTLE_MEMORY, /* the same, with far too little */
    ON_TWO_PLATFORMS,
    SETUP_COUNT,            /* of those that all suites try */
    ON_THREE = SETUP_COUNT, /* the two with little memory, and Oclgrind */
    ON_THREE_SEPARATE,      /* alike, with memory of their own */
    ON_THREE_SMALL          /* the same, with little */
} setup;

/* What the running test uses. */
typedef struct rig {
    yoke_manager *manager;
    size_t lengths[12]; /* rows worth trying, from 0 up */
    size_t length_count, longest;
    yoke_type types[6]; /* fewer where each build is slow and tells little more */
    size_t type_count;
    uint64_t seed;
} rig;

extern rig the;

/* A case whose tests start this setup. */
TCase *case_on(Suite *suite, const char *name, setup which);

/* Add a test that starts setup `_i`: for one, or for each that all suites try. */
void add_on_setup(Suite *suite, const char *name, const TTest *test, setup which);
void add_on_setups(Suite *suite, const char *name, const TTest *test);

void start(setup which);

/* Destroys the manager, and fails if Oclgrind has reported anything. */
void stop(void);

/* Memory and buffers that last until the next drop_all or stop. The buffer is of the setup's kind, and under
 * a split a run has dealt its rows out. */
void *allocate(size_t bytes);
void *random_bytes(size_t bytes);
yoke_buffer *buffer_of(size_t rows, size_t row_size, const void *contents);
void *contents_of(yoke_buffer *buffer);
void drop_all(void);

#define assert_holds(buffer, expected) check_holds(buffer, expected, __FILE__, __LINE__)
void check_holds(yoke_buffer *buffer, const void *expected, const char *file, int line);

/* To all devices, since the start. */
uint64_t bytes_uploaded(void);

size_t size_of(yoke_type type);
bool is_floating(yoke_type type);

/* A long double holds every value of every type. */
long double get(yoke_type type, const void *array, size_t index);
void put(yoke_type type, void *array, size_t index, long double value);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared
#define EACH_TYPE(type) for (const yoke_type *type = the.types; type < the.types + the.type_count; type++)
#define EACH_LENGTH(rows)                                                                                    \
    for (const size_t *rows = the.lengths; rows < the.lengths + the.length_count; drop_all(), rows++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
