#include "faults/job.h"

#include <stdlib.h>
#include <string.h>

/* A source for each, since PoCL compiles all kernels of a source for every binary that is cached. */
static const char *const sources[] = {
    [MAP] = "kernel void map(global uint4 *to, global const uint4 *from, global const uint4 *table) {\n"
            "    size_t i = get_global_id(0);\n"
            "    to[i] = 3 * from[i] + table[i % 16];\n"
            "}\n",
    [BUMP] = "kernel void bump(global uint4 *to) {\n"
             "    to[get_global_id(0)] = 5 * to[get_global_id(0)] + 1;\n"
             "}\n",
    [SMOOTH] =
        "kernel void smooth(global uint4 *to, global const uint4 *from) {\n"
        "    size_t i = get_global_id(0);\n"
        "    to[i] = from[i > 0 ? i - 1 : i] + from[i] + from[i + 1 < get_global_size(0) ? i + 1 : i];\n"
        "}\n",
    [STRIDE] = "kernel void stride(global uint4 *to, global const uint4 *from) {\n"
               "    for (size_t i = get_global_id(0); i < 1031; i += get_global_size(0))\n"
               "        to[i] = 5 * to[i] + from[i];\n"
               "}\n",
    [SCATTER] = "kernel void scatter(global uint4 *to, global const uint4 *from) {\n"
                "    to[get_global_id(0) * 389 % 1031] = from[get_global_id(0)] + 1;\n"
                "}\n",
    [RAGGED] = "kernel void ragged(global uint4 *to, global const uint *offsets) {\n"
               "    size_t i = get_global_id(0);\n"
               "    for (uint k = offsets[i]; k < (i < 1030 ? offsets[i + 1] : 1031); k++)\n"
               "        to[k] = 5 * to[k] + 1;\n"
               "}\n",
    [TALLY] = "kernel void tally(global uint *sums, global const uint *from) {\n"
              "    size_t i = get_global_id(0);\n"
              "    for (int lane = 0; lane < 4; lane++)\n"
              "        atomic_add(&sums[i % 16 * 4 + lane], from[i * 4 + lane]);\n"
              "}\n"};

static const char *const kernel_names[] = {
    [MAP] = "map",         [BUMP] = "bump",     [SMOOTH] = "smooth", [STRIDE] = "stride",
    [SCATTER] = "scatter", [RAGGED] = "ragged", [TALLY] = "tally"};

/* The rows that EDIT, COPY and CLEAR change. They cross any cut near the middle. */
enum {
    PART_FIRST = 200,
    PART_ROWS = 700,
    STRIDE_ITEMS = 128,
    ALL_WORDS = JOB_ROWS * JOB_LANES,
    BIN_WORDS = JOB_BINS * JOB_LANES
};

static size_t rows_of(job_buffer buffer)
{
    return buffer == TABLE || buffer == SUMS ? JOB_BINS : JOB_ROWS;
}

static size_t lanes_of(job_buffer buffer)
{
    return buffer == KEYS ? 1 : JOB_LANES;
}

static size_t row_size_of(job_buffer buffer)
{
    return lanes_of(buffer) * sizeof(uint32_t);
}

static yoke_status create_buffer(job *work, job_buffer which)
{
    yoke_buffer **out = &work->buffers[which];
    if (which == WRAPPED)
        return yoke_stretched_wrap(work->manager, JOB_ROWS, row_size_of(which), work->array, out);
    return (rows_of(which) == JOB_BINS ? yoke_cloned_create : yoke_stretched_create)(
        work->manager, rows_of(which), row_size_of(which), out);
}

yoke_status job_open(job *work, yoke_manager *manager, const job_step *steps)
{
    work->manager = manager;
    work->queued_count = 0;
    memset(work->kernels, 0, sizeof work->kernels);
    memset(work->buffers, 0, sizeof work->buffers);
    memset(&work->now, 0, sizeof work->now);
    memset(work->array, 0, sizeof work->array);
    yoke_status status = YOKE_OK;
    for (job_buffer which = A; !status && which < JOB_BUFFER_COUNT; which++)
        status = create_buffer(work, which);
    for (; !status && steps->action != END; steps++)
        if (steps->action <= TALLY && !work->kernels[steps->action])
            status = yoke_kernel_create(manager, sources[steps->action], kernel_names[steps->action], NULL,
                                        &work->kernels[steps->action]);
    return status;
}

void job_close(job *work)
{
    for (size_t i = 0; i < COUNT_OF(work->buffers); i++)
        yoke_buffer_destroy(work->buffers[i]);
    for (size_t i = 0; i < COUNT_OF(work->kernels); i++)
        yoke_kernel_destroy(work->kernels[i]);
}

static void model_run(job_model *model, job_step step)
{
    uint32_t *to = model->words[step.to];
    const uint32_t *from = model->words[step.from];
    for (size_t i = 0; i < ALL_WORDS; i++) {
        if (step.action == MAP)
            to[i] = 3 * from[i] + model->words[TABLE][i % BIN_WORDS];
        else if (step.action == BUMP || step.action == RAGGED)
            to[i] = 5 * to[i] + 1;
        else if (step.action == STRIDE)
            to[i] = 5 * to[i] + from[i];
        else if (step.action == SCATTER)
            to[i / JOB_LANES * 389 % JOB_ROWS * JOB_LANES + i % JOB_LANES] = from[i] + 1;
        else if (step.action == SMOOTH)
            to[i] = from[i >= JOB_LANES ? i - JOB_LANES : i] + from[i] +
                    from[i + JOB_LANES < ALL_WORDS ? i + JOB_LANES : i];
        else
            to[i % BIN_WORDS] += from[i];
    }
}

static yoke_status run(job *work, job_step step)
{
    yoke_buffer *to = work->buffers[step.to];
    yoke_arg args[] = {yoke_out(to), yoke_in(work->buffers[step.from]), yoke_in(work->buffers[TABLE])};
    if (step.action == BUMP)
        args[0] = yoke_inout(to);
    if (step.action == SMOOTH)
        args[1] = yoke_halo(args[1], 1);
    if (step.action == STRIDE || step.action == SCATTER) { /* no declaration tells of them */
        args[0] = yoke_buffer_arg(to);
        args[1] = yoke_buffer_arg(work->buffers[step.from]);
    }
    if (step.action == RAGGED) {
        args[0] = yoke_rows_by_offsets(yoke_inout(to), work->buffers[KEYS], YOKE_U32);
        args[1] = yoke_halo(yoke_in(work->buffers[KEYS]), 1);
    }
    if (step.action == TALLY)
        args[0] = yoke_merge(to, YOKE_U32, YOKE_SUM);
    for (size_t i = 0; work->is_trusted && i < COUNT_OF(args); i++)
        args[i] = yoke_trusted(args[i]);
    size_t arg_count = step.action == MAP ? 3 : 2 - (step.action == BUMP);
    size_t items = step.action == STRIDE ? STRIDE_ITEMS : JOB_ROWS;
    if (step.queued)
        work->before_queued[work->queued_count++ % JOB_QUEUED] = work->now;
    model_run(&work->now, step);
    return (step.queued ? yoke_run_async : yoke_run)(work->kernels[step.action], items, args, arg_count);
}

static bool rows_equal(const job_model *model, job_buffer which, size_t first, size_t rows, const void *got)
{
    return memcmp(got, model->words[which] + first * lanes_of(which), rows * row_size_of(which)) == 0;
}

static yoke_status write_model(job *work, job_buffer which)
{
    return yoke_buffer_write(work->buffers[which], 0, rows_of(which), work->now.words[which]);
}

static yoke_status write_random(job *work, job_buffer which)
{
    for (size_t i = 0; i < rows_of(which) * lanes_of(which); i++)
        work->now.words[which][i] = (uint32_t)test_random(&work->seed);
    return write_model(work, which);
}

static yoke_status write_offsets(job *work)
{
    uint32_t *offsets = work->now.words[KEYS];
    offsets[0] = 0;
    for (size_t i = 1; i < JOB_ROWS; i++) {
        uint32_t next = offsets[i - 1] + (uint32_t)(test_random(&work->seed) % 3);
        offsets[i] = next < JOB_ROWS ? next : JOB_ROWS;
    }
    return write_model(work, KEYS);
}

static yoke_status sprinkle(job *work, job_buffer which)
{
    yoke_status status = YOKE_OK;
    for (size_t row = 3; !status && row < rows_of(which); row += 7) {
        uint32_t *words = work->now.words[which] + row * lanes_of(which);
        *words = (uint32_t)test_random(&work->seed);
        status = yoke_buffer_write(work->buffers[which], row, 1, words);
    }
    return status;
}

static yoke_status read_and_compare(job *work, job_buffer which)
{
    uint32_t got[ALL_WORDS];
    yoke_status status = yoke_buffer_read(work->buffers[which], 0, rows_of(which), got);
    ck_assert_msg(status || rows_equal(&work->now, which, 0, rows_of(which), got),
                  "%s: a read of buffer %d gave wrong rows", work->context, which);
    return status;
}

static yoke_status edit(job *work, job_buffer which)
{
    void *mapped = NULL;
    yoke_status status =
        yoke_buffer_map(work->buffers[which], PART_FIRST, PART_ROWS, YOKE_READ_WRITE, &mapped);
    if (status)
        return status;
    ck_assert_msg(rows_equal(&work->now, which, PART_FIRST, PART_ROWS, mapped),
                  "%s: a map of buffer %d gave wrong rows", work->context, which);
    uint32_t *model = work->now.words[which] + PART_FIRST * JOB_LANES;
    for (size_t i = 0; i < PART_ROWS * JOB_LANES; i++)
        ((uint32_t *)mapped)[i] = ++model[i];
    return yoke_buffer_unmap(work->buffers[which]);
}

static int ascending(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static yoke_status reduce_and_compare(job *work)
{
    uint32_t expected = 0;
    uint32_t got = 0;
    for (size_t i = 0; i < JOB_ROWS; i++)
        expected += work->now.words[KEYS][i];
    yoke_status status = yoke_reduce(work->buffers[KEYS], YOKE_U32, YOKE_SUM, &got);
    ck_assert_msg(status || got == expected, "%s: the sum is %u, not %u", work->context, got, expected);
    return status;
}

static yoke_status split(yoke_manager *manager, double first_weight)
{
    double weights[64] = {first_weight};
    for (size_t i = 1; i < COUNT_OF(weights); i++)
        weights[i] = 1;
    return yoke_manager_set_split(manager, weights, yoke_manager_device_count(manager));
}

static yoke_status wait_for_queued(job *work)
{
    yoke_status status = yoke_wait(work->manager);
    if (!status)
        work->queued_count = 0;
    return status;
}

yoke_status job_do(job *work, job_step step)
{
    yoke_buffer *to = work->buffers[step.to];
    uint32_t *part = work->now.words[step.to] + PART_FIRST * JOB_LANES;
    work->before = work->now;
    switch (step.action) {
    case WRITE:
        return write_random(work, step.to);
    case OFFSETS:
        return write_offsets(work);
    case SPRINKLE:
        return sprinkle(work, step.to);
    case READ:
        return read_and_compare(work, step.to);
    case EDIT:
        return edit(work, step.to);
    case COPY:
        memmove(part, work->now.words[step.from], PART_ROWS * row_size_of(step.to));
        return yoke_buffer_copy(to, PART_FIRST, work->buffers[step.from], 0, PART_ROWS);
    case CLEAR:
        memset(part, 0, PART_ROWS * row_size_of(step.to));
        return yoke_buffer_clear(to, PART_FIRST, PART_ROWS);
    case PREFETCH:
        return (step.queued ? yoke_buffer_prefetch_async : yoke_buffer_prefetch)(to, 0, rows_of(step.to));
    case SORT:
        qsort(work->now.words[KEYS], JOB_ROWS, sizeof(uint32_t), ascending);
        return yoke_sort(work->buffers[KEYS], YOKE_U32);
    case REDUCE:
        return reduce_and_compare(work);
    case WAIT:
        return wait_for_queued(work);
    case SPLIT_EVENLY:
    case SPLIT_UNEVENLY:
        return split(work->manager, step.action == SPLIT_EVENLY ? 1 : 3);
    default:
        return run(work, step);
    }
}

void job_must_do(job *work, const job_step *steps)
{
    for (size_t i = 0; steps[i].action != END; i++)
        ck_assert_msg(job_do(work, steps[i]) == YOKE_OK, "%s: step %zu: %s", work->context, i,
                      yoke_last_error());
    ck_assert_msg(job_audit(work, false) == 0, "%s: rows are lost", work->context);
}

static bool is_as_before(const job *work, job_buffer which, size_t row, const void *got)
{
    for (size_t i = 0; i < work->queued_count && i < JOB_QUEUED; i++)
        if (rows_equal(&work->before_queued[i], which, row, 1, got))
            return true;
    return rows_equal(&work->before, which, row, 1, got);
}

static size_t audit_rows(job *work, job_buffer which, size_t first, size_t rows, bool step_failed)
{
    static _Thread_local uint32_t got[ALL_WORDS];
    yoke_status status = yoke_buffer_read(work->buffers[which], first, rows, got);
    if (status == YOKE_ERROR_LOST && rows > 1)
        return audit_rows(work, which, first, rows / 2, step_failed) +
               audit_rows(work, which, first + rows / 2, rows - rows / 2, step_failed);
    if (status == YOKE_ERROR_LOST && strstr(yoke_last_error(), "row"))
        return 1;
    if (status)
        ck_abort_msg("%s: reading buffer %d: %s", work->context, which, yoke_last_error());
    for (size_t i = 0; i < rows; i++) {
        const uint32_t *row = got + i * lanes_of(which);
        if (!rows_equal(&work->now, which, first + i, 1, row) &&
            !(step_failed && is_as_before(work, which, first + i, row)))
            ck_abort_msg("%s: row %zu of buffer %d is wrong", work->context, first + i, which);
    }
    return 0;
}

size_t job_audit(job *work, bool step_failed)
{
    size_t lost = 0;
    for (job_buffer which = A; which < JOB_BUFFER_COUNT; which++)
        lost += audit_rows(work, which, 0, rows_of(which), step_failed);
    return lost;
}

void job_restore(job *work)
{
    work->queued_count = 0;
    for (job_buffer which = A; which < JOB_BUFFER_COUNT; which++)
        ck_assert_msg(write_model(work, which) == YOKE_OK, "%s: rewriting buffer %d: %s", work->context,
                      which, yoke_last_error());
}
