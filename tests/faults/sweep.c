/* Strikes the n-th driver call or host allocation of a whole program, for every n. Each outcome must be the
 * right result or a clear error, after which rewritten buffers work again, and nothing may leak.
 * Without YOKE_TEST_THOROUGH, a long sweep takes a sample of the n. */
#include <stdio.h>
#include <stdlib.h>

#include "driver/driver.h"
#include "driver/heap.h"
#include "faults/job.h"

enum {
    ONE_ALLOCATION = DRIVER_FAULT_COUNT,
    ALL_ALLOCATIONS,
    FAULT_COUNT,
    SAMPLE = 16
};

static const char *const fault_names[FAULT_COUNT] = {"refusal",     "no memory",      "broken command",
                                                     "lost device", "one allocation", "all allocations"};

static const job_step first_run[] = {
    {.action = SPLIT_EVENLY}, {WRITE, .to = A}, {BUMP, .to = A}, {READ, .to = A}, {.action = END}};

static const job_step runs[] = {
    {.action = SPLIT_EVENLY}, {WRITE, .to = A},          {WRITE, .to = TABLE},       {WRITE, .to = SUMS},
    {MAP, B, .from = A},      {BUMP, .to = B},           {.action = SPLIT_UNEVENLY}, {SMOOTH, A, .from = B},
    {TALLY, SUMS, .from = A}, {MAP, WRAPPED, .from = A}, {BUMP, .to = WRAPPED},      {.action = END},
};

static const job_step queued_runs[] = {
    {.action = SPLIT_EVENLY},
    {WRITE, .to = A},
    {PREFETCH, A, .queued = true},
    {BUMP, A, .queued = true},
    {BUMP, A, .queued = true},
    {MAP, B, A, .queued = true},
    {TALLY, SUMS, B, .queued = true},
    {SMOOTH, A, B, .queued = true},
    {READ, .to = A},
    {BUMP, B, .queued = true},
    {.action = WAIT},
    {.action = END},
};

static const job_step moves[] = {
    {.action = SPLIT_EVENLY}, {WRITE, .to = A},     {BUMP, .to = A}, {COPY, B, .from = A},
    {BUMP, .to = B},          {COPY, B, .from = B}, {EDIT, .to = A}, {PREFETCH, .to = A},
    {BUMP, .to = A},          {CLEAR, .to = A},     {BUMP, .to = A}, {.action = END},
};

static const job_step scattered[] = {
    {.action = SPLIT_EVENLY}, {WRITE, .to = A}, {BUMP, .to = A}, {SPRINKLE, .to = A},        {BUMP, .to = A},
    {SPRINKLE, .to = A},      {READ, .to = A},  {EDIT, .to = A}, {.action = SPLIT_UNEVENLY}, {BUMP, .to = A},
    {.action = END},
};

static const job_step irregular_runs[] = {{.action = SPLIT_EVENLY},
                                          {WRITE, .to = A},
                                          {BUMP, .to = A},
                                          {SCATTER, B, .from = A},
                                          {STRIDE, A, .from = B},
                                          {SCATTER, WRAPPED, .from = A},
                                          {SCATTER, B, A, .queued = true},
                                          {STRIDE, A, B, .queued = true},
                                          {.action = WAIT},
                                          {.action = END}};

static const job_step ragged_runs[] = {
    {.action = SPLIT_EVENLY},    {WRITE, .to = A},    {.action = OFFSETS},
    {RAGGED, .to = A},           {.action = OFFSETS}, {RAGGED, A, .queued = true},
    {RAGGED, A, .queued = true}, {.action = WAIT},    {.action = END}};

static const job_step primitives[] = {{.action = SPLIT_EVENLY}, {WRITE, .to = KEYS}, {.action = REDUCE},
                                      {.action = SORT},         {.action = REDUCE},  {.action = END}};

typedef struct scenario {
    const char *name;
    const job_step *steps;
    const char *device_keys;
    const char *pocl_devices; /* NULL: two that do each command within its enqueue */
    bool checked;
    bool derived;    /* else trusted, or most of a sample would strike the reading of summaries */
    bool from_start; /* strikes the making of the manager, buffers and kernels too */
    bool discrete;
    bool balanced; /* leaves out the steps that fix the split */
} scenario;

static const scenario scenarios[] = {
    {"start", first_run, SEPARATE, .from_start = true},
    {"runs in place", runs, .device_keys = ""},
    {"runs", runs, .device_keys = SEPARATE},
    {"scattered rows", scattered, .device_keys = SEPARATE},
    {"runs on GPUs", runs, SEPARATE, "pthread pthread", .discrete = true},
    {"runs on one device", runs, SEPARATE, .pocl_devices = "pthread"},
    {"derived run", first_run, SEPARATE, .derived = true},
    {"derived queued runs", queued_runs, SEPARATE, .derived = true},
    {"strided and scattered runs", irregular_runs, .device_keys = SEPARATE},
    {"ragged runs", ragged_runs, .device_keys = SEPARATE ", \"MEMORY_BUDGET\": 16384"},
    {"balanced ragged runs", ragged_runs, SEPARATE, .balanced = true},
    {"checked runs", first_run, SEPARATE, .checked = true},
    {"balanced runs", runs, SEPARATE, .balanced = true},
    {"streamed runs", runs, .device_keys = SEPARATE ", \"MEMORY_BUDGET\": 12288"},
    {"queued runs in place", queued_runs, .device_keys = ""},
    {"queued runs", queued_runs, .device_keys = SEPARATE},
    {"queued runs on one device", queued_runs, "", .pocl_devices = "pthread"},
    {"balanced queued runs", queued_runs, SEPARATE, "pthread pthread", .balanced = true},
    {"moves in place", moves, .device_keys = ""},
    {"moves", moves, SEPARATE, .discrete = true},
    {"primitives in place", primitives, .device_keys = ""},
    {"primitives", primitives, .device_keys = SEPARATE},
};

typedef struct trial {
    const scenario *plan;
    const char *config;
    int fault;
    size_t n;
    const char *struck;
    job work;
} trial;

static void arm(trial *it)
{
    if (it->fault < DRIVER_FAULT_COUNT)
        driver_arm((driver_fault)it->fault, "*", it->n);
    else
        heap_arm(it->n, it->fault == ALL_ALLOCATIONS);
}

static void disarm(trial *it)
{
    it->struck = it->fault < DRIVER_FAULT_COUNT ? driver_disarm() : heap_disarm();
    snprintf(it->work.context, sizeof it->work.context, "%s, %s at call %zu (%s)", it->plan->name,
             fault_names[it->fault], it->n, it->struck ? it->struck : "not yet");
}

static void assert_excused(trial *it, yoke_status status)
{
    disarm(it);
    bool fits_fault = status != YOKE_ERROR_ARGUMENT && status != YOKE_ERROR_CONFIG;
    ck_assert_msg(it->struck && fits_fault && *yoke_last_error(), "%s: status %d: %s", it->work.context,
                  status, yoke_last_error());
}

static void recover(trial *it, yoke_status status)
{
    assert_excused(it, status);
    yoke_wait(it->work.manager);
    if (yoke_manager_device_count(it->work.manager) == 1)
        driver_revive();
    job_audit(&it->work, true);
    job_restore(&it->work);
}

/* One fault may fail one step. */
static void do_steps(trial *it)
{
    const job_step *step = it->plan->steps;
    bool recovered = false;
    for (job_buffer last = A; step->action != END || last < JOB_BUFFER_COUNT;) {
        job_step next = step->action != END ? *step++ : (job_step){READ, .to = last++};
        if (it->plan->balanced && (next.action == SPLIT_EVENLY || next.action == SPLIT_UNEVENLY))
            continue;
        yoke_status status = job_do(&it->work, next);
        ck_assert_msg(!status || !recovered, "%s: step %td failed after the recovery: %s", it->work.context,
                      step - it->plan->steps - 1, yoke_last_error());
        if (status)
            recover(it, status);
        recovered |= status != YOKE_OK;
    }
}

/* Whether the fault struck. */
static bool attempt(trial *it)
{
    size_t blocks = heap_live_blocks();
    snprintf(it->work.context, sizeof it->work.context, "%s, %s at call %zu", it->plan->name,
             fault_names[it->fault], it->n);
    mark_point();
    if (getenv("YOKE_TEST_VERBOSE"))
        fprintf(stderr, "%s\n", it->work.context);
    if (it->plan->from_start)
        arm(it);
    yoke_manager *manager = NULL;
    yoke_status status = yoke_manager_create(it->config, &manager);
    if (!status)
        status = job_open(&it->work, manager, it->plan->steps);
    it->work.is_trusted = !it->plan->derived;
    if (!it->plan->from_start)
        arm(it);
    if (status)
        assert_excused(it, status);
    else
        do_steps(it);
    if (manager)
        job_close(&it->work);
    yoke_manager_destroy(manager);
    disarm(it);
    driver_revive();

    const char *context = it->work.context;
    ck_assert_msg(!driver_misused_call(), "%s: %s got a dead handle", context, driver_misused_call());
    ck_assert_msg(driver_live_objects() == 0, "%s: %zu OpenCL objects leak", context, driver_live_objects());
    ck_assert_msg(heap_live_blocks() <= blocks, "%s: %zu blocks leak", context, heap_live_blocks() - blocks);
    return it->struck != NULL;
}

/* About how many calls the fault can strike: the first power of two that is too many. */
static size_t reach_of(trial *it)
{
    it->n = 8;
    while (attempt(it))
        it->n *= 2;
    return it->n;
}

START_TEST(every_fault_gives_the_right_result_or_a_clear_error)
{
    static trial it;
    it = (trial){.plan = &scenarios[_i / FAULT_COUNT], .fault = _i % FAULT_COUNT};
    if (it.fault == DRIVER_BREAK) /* on NVIDIA, most commands have no event that could tell of it */
        test_leave_native();
    test_use_machine(TWO_CPUS);
    if (it.plan->pocl_devices && !test_is_native())
        setenv("POCL_DEVICES", it.plan->pocl_devices, 1);
    if (it.plan->checked)
        setenv("YOKE_CHECK", "1", 1);
    driver_set_quirks((driver_quirks){.discrete = it.plan->discrete});
    char text[256];
    snprintf(text, sizeof text, "{\"PLATFORMS\": {\"*\": {\"DEVICES\": {\"*\": {%s}}}}}",
             it.plan->device_keys);
    char *config = test_file("sweep.json", text);
    it.config = config;
    test_make_sub_devices();

    size_t stride = test_is_thorough() ? 1 : (reach_of(&it) / SAMPLE) | 1;
    size_t struck = 0;
    for (it.n = (size_t)_i % stride; attempt(&it); it.n += stride)
        struck++;
    ck_assert_uint_gt(struck, 0);
    free(config);
}
END_TEST

Suite *test_suite(void)
{
    test_spare_compiles();
    Suite *suite = suite_create("sweep");
    for (int i = 0; i < test_count(1, COUNT_OF(scenarios)); i++)
        tcase_add_loop_test(test_case(suite, scenarios[i].name),
                            every_fault_gives_the_right_result_or_a_clear_error, i * FAULT_COUNT,
                            (i + 1) * FAULT_COUNT);
    return suite;
}
