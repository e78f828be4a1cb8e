/* A job for tests to disturb: buffers, kernels, and a model of the buffers on the host. Each step is one call
 * into Yoke together with its effect on the model. */
#ifndef TESTS_FAULTS_JOB_H
#define TESTS_FAULTS_JOB_H

#include "support/support.h"

enum {
    JOB_ROWS = 1031,
    JOB_BINS = 16,
    JOB_QUEUED = 8, /* runs that an audit looks back over */
    JOB_LANES = 4   /* 32-bit words in a row */
};

typedef enum job_buffer {
    A,       /* stretched */
    B,       /* stretched */
    WRAPPED, /* stretched, over job.array */
    KEYS,    /* stretched, one word in a row */
    TABLE,   /* cloned, JOB_BINS rows */
    SUMS,    /* likewise */
    JOB_BUFFER_COUNT
} job_buffer;

typedef enum job_action {
    END,
    /* Runs; each has a kernel. */
    MAP,     /* to[i] = 3 from[i] + TABLE[i % JOB_BINS] */
    BUMP,    /* to[i] = 5 to[i] + 1, which shows if it is applied twice */
    SMOOTH,  /* to[i] = the sum of from[i] and its neighbours */
    STRIDE,  /* to[i] = 5 to[i] + from[i], in a grid-stride loop */
    SCATTER, /* to[389 i mod JOB_ROWS] = from[i] + 1 */
    RAGGED,  /* as BUMP, for the rows from KEYS[i] up to KEYS[i + 1] */
    TALLY,   /* merges from[i] into SUMS[i % JOB_BINS] */
    /* Other calls. */
    WRITE,
    OFFSETS,  /* gives KEYS rising row numbers, from 0 */
    SPRINKLE, /* writes every seventh row by itself */
    READ,
    EDIT, /* through a map */
    COPY,
    CLEAR,
    PREFETCH,
    SORT,
    REDUCE,
    WAIT,
    SPLIT_EVENLY,
    SPLIT_UNEVENLY
} job_action;

typedef struct job_step {
    job_action action;
    job_buffer to, from;
    bool queued;
} job_step;

typedef struct job_model {
    uint32_t words[JOB_BUFFER_COUNT][JOB_ROWS * JOB_LANES];
} job_model;

typedef struct job {
    yoke_manager *manager;
    yoke_kernel *kernels[TALLY + 1];
    yoke_buffer *buffers[JOB_BUFFER_COUNT];
    job_model before, now;               /* the latest step */
    job_model before_queued[JOB_QUEUED]; /* each of the latest runs that no wait has vouched for */
    size_t queued_count;
    _Alignas(16) uint32_t array[JOB_ROWS * JOB_LANES];
    uint64_t seed;
    bool is_trusted;   /* its runs need no analysis */
    char context[128]; /* goes into the message of a failed assertion */
} job;

/* Makes the buffers, and the kernels that `steps` need, on `manager`. Call job_close whatever it returns. */
yoke_status job_open(job *work, yoke_manager *manager, const job_step *steps);

/* Destroys the objects, but not the manager. */
void job_close(job *work);

/* Asserts that whatever the step reads without an error equals the model. */
yoke_status job_do(job *work, job_step step);

/* Asserts that all steps up to END succeed, and that the buffers then equal the model. */
void job_must_do(job *work, const job_step *steps);

/* Asserts that each row equals the model; or is lost; or, if the latest step failed, is as it was before that
 * or before a queued run. Returns how many rows are lost. */
size_t job_audit(job *work, bool step_failed);

/* Writes the model to all buffers. */
void job_restore(job *work);

#endif
