/* Random commands on buffers and sub-buffers, beside the same on plain arrays. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "driver/driver.h"
#include "icd/fixture.h"
#include "icd/platform.h"

enum {
    BUFFERS = 3,
    WORDS = 96 << 10, /* enough for writes and fills that go straight to the devices */
    PART_WORDS = 32,  /* a sub-buffer begins at a multiple */
    STEPS = 250,
    THREADS = 3
};

typedef struct game {
    uint64_t random;
    cl_command_queue queue;
    cl_kernel add, place, tally, gather;
    cl_mem mems[BUFFERS];
    cl_uint *expected[BUFFERS];
    cl_uint *borrowed; /* by the first buffer, and less aligned than it may be */
    cl_uint data[WORDS], seen[WORDS];
    cl_event gate; /* the queue waits for it; or NULL */
} game;

/* A buffer or a sub-buffer, with its words in the model. */
typedef struct view {
    cl_mem mem;
    cl_uint *words;
    size_t count;
} view;

static size_t below(game *it, size_t limit)
{
    return test_below(&it->random, limit);
}

static view view_of(game *it, size_t buffer)
{
    if (below(it, 2)) {
        assert_cl(cl->clRetainMemObject(it->mems[buffer]));
        return (view){it->mems[buffer], it->expected[buffer], WORDS};
    }
    size_t first = below(it, WORDS / 2 / PART_WORDS) * PART_WORDS;
    size_t count = 4096 + below(it, WORDS - first - 4096);
    return (view){new_part(it->mems[buffer], 4 * first, 4 * count), it->expected[buffer] + first, count};
}

static void open_gate(game *it)
{
    if (!it->gate)
        return;
    assert_cl(cl->clSetUserEventStatus(it->gate, CL_COMPLETE));
    assert_cl(cl->clReleaseEvent(it->gate));
    it->gate = NULL;
}

static void close_gate(game *it, view to, view from)
{
    (void)to, (void)from;
    open_gate(it);
    it->gate = cl->clCreateUserEvent(the_context, NULL);
    assert_cl(cl->clEnqueueBarrierWithWaitList(it->queue, 1, &it->gate, NULL));
}

static void write_span(game *it, view to, view from)
{
    (void)from;
    size_t first = below(it, to.count);
    size_t count = 1 + below(it, to.count - first);
    const cl_uint *data = it->data + below(it, WORDS - count + 1);
    assert_cl(cl->clEnqueueWriteBuffer(it->queue, to.mem, !it->gate && below(it, 2), 4 * first, 4 * count,
                                       data, NO_EVENTS));
    memcpy(to.words + first, data, 4 * count);
}

static void check_words(game *it, view to, view from)
{
    (void)from;
    assert_cl(cl->clEnqueueReadBuffer(it->queue, to.mem, !it->gate && below(it, 2), 0, 4 * to.count, it->seen,
                                      NO_EVENTS));
    open_gate(it);
    assert_cl(cl->clFinish(it->queue));
    ck_assert(memcmp(it->seen, to.words, 4 * to.count) == 0);
}

static void copy_span(game *it, view to, view from)
{
    size_t count = 1 + below(it, yk_min(to.count, from.count));
    size_t target = below(it, to.count - count + 1);
    size_t source = below(it, from.count - count + 1);
    assert_cl(
        cl->clEnqueueCopyBuffer(it->queue, from.mem, to.mem, 4 * source, 4 * target, 4 * count, NO_EVENTS));
    memcpy(to.words + target, from.words + source, 4 * count);
}

static void fill(game *it, view to, view from)
{
    (void)from;
    static const char zeros[128];
    const void *pattern = below(it, 4) ? (const void *)(it->data + below(it, 100)) : zeros;
    size_t period = (size_t)1 << below(it, 8);
    size_t first = below(it, 4 * to.count / period / 4);
    size_t count = 1 + below(it, 4 * to.count / period - first);
    assert_cl(cl->clEnqueueFillBuffer(it->queue, to.mem, pattern, period, first * period, count * period,
                                      NO_EVENTS));
    for (size_t i = first; i < first + count; i++)
        memcpy((char *)to.words + i * period, pattern, period);
}

/* Within 16 KiB. */
typedef struct box {
    size_t origin[3], line, slice;
} box;

static box box_for(game *it, const size_t size[3])
{
    box made = {{below(it, 9), below(it, 3), below(it, 3)}, size[0] + below(it, 2) * below(it, 40), 0};
    made.slice = made.line * (size[1] + below(it, 2));
    return made;
}

static char *line_of(const void *bytes, const box *in, size_t line, size_t slice)
{
    return (char *)bytes + in->origin[0] + (in->origin[1] + line) * in->line +
           (in->origin[2] + slice) * in->slice;
}

static void move_box(game *it, view to, view from)
{
    size_t size[3] = {1 + below(it, 60), 1 + below(it, 12), 1 + below(it, 4)};
    box a = box_for(it, size);
    box b = box_for(it, size);
    const void *source = below(it, 2) ? it->data : from.words;
    if (source == it->data)
        assert_cl(cl->clEnqueueWriteBufferRect(it->queue, to.mem, CL_FALSE, a.origin, b.origin, size, a.line,
                                               a.slice, b.line, b.slice, source, NO_EVENTS));
    else
        assert_cl(cl->clEnqueueCopyBufferRect(it->queue, from.mem, to.mem, b.origin, a.origin, size, b.line,
                                              b.slice, a.line, a.slice, NO_EVENTS));
    for (size_t i = 0; i < size[1] * size[2]; i++)
        memcpy(line_of(to.words, &a, i % size[1], i / size[1]), line_of(source, &b, i % size[1], i / size[1]),
               size[0]);
}

static void check_box(game *it, view to, view from)
{
    (void)from;
    size_t size[3] = {1 + below(it, 60), 1 + below(it, 12), 1 + below(it, 4)};
    box a = box_for(it, size);
    box b = box_for(it, size);
    open_gate(it);
    assert_cl(cl->clEnqueueReadBufferRect(it->queue, to.mem, CL_TRUE, a.origin, b.origin, size, a.line,
                                          a.slice, b.line, b.slice, it->seen, NO_EVENTS));
    for (size_t i = 0; i < size[1] * size[2]; i++)
        ck_assert_mem_eq(line_of(to.words, &a, i % size[1], i / size[1]),
                         line_of(it->seen, &b, i % size[1], i / size[1]), size[0]);
}

static void map(game *it, view to, view from)
{
    (void)from;
    static const cl_map_flags choices[] = {CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION};
    cl_map_flags flags = choices[below(it, 3)];
    size_t first = below(it, to.count);
    size_t count = 1 + below(it, to.count - first);
    cl_uint *words =
        cl->clEnqueueMapBuffer(it->queue, to.mem, CL_FALSE, flags, 4 * first, 4 * count, NO_EVENTS, NULL);
    ck_assert_ptr_nonnull(words);
    open_gate(it);
    assert_cl(cl->clFinish(it->queue));
    ck_assert(flags == CL_MAP_WRITE_INVALIDATE_REGION || memcmp(words, to.words + first, 4 * count) == 0);
    for (size_t i = 0; flags != CL_MAP_READ && i < count; i += flags == CL_MAP_WRITE ? 5 : 1)
        words[i] = to.words[first + i] = it->data[i];
    assert_cl(cl->clEnqueueUnmapMemObject(it->queue, to.mem, words, NO_EVENTS));
}

/* From another buffer, from the same, or from none. */
static void add(game *it, view to, view from)
{
    const view sources[] = {from, to, {NULL, NULL, WORDS}};
    from = sources[below(it, 3)];
    size_t items = 1 + below(it, yk_min(to.count, from.count));
    assert_cl(enqueue_add(it->queue, it->add, to.mem, from.mem, 5, items, NULL, NULL));
    for (size_t i = 0; i < items; i++)
        to.words[i] = 3 * to.words[i] + (from.mem ? from.words[i] : 0) + 5;
}

static void add_halves(game *it, view to, view from)
{
    (void)to, (void)from;
    size_t half = WORDS / 2;
    cl_mem low = new_part(it->mems[1], 0, 4 * half);
    cl_mem high = new_part(it->mems[1], 4 * half, 4 * half);
    assert_cl(enqueue_add(it->queue, it->add, low, high, 1, half, NULL, NULL));
    for (size_t i = 0; i < half; i++)
        it->expected[1][i] = 3 * it->expected[1][i] + it->expected[1][half + i] + 1;
    assert_cl(cl->clReleaseMemObject(low));
    assert_cl(cl->clReleaseMemObject(high));
}

/* Few kinds of launch, since each may need a build. */
static void place(game *it, view to, view from)
{
    (void)from;
    to = (view){it->mems[2], it->expected[2], WORDS};
    const cl_uint side = 16;
    cl_uint dimensions = below(it, 2) ? 1 : 3;
    size_t offset[3] = {3, 0, 0};
    size_t size[3] = {2 * (1 + below(it, 6)), 1, 1};
    if (dimensions == 3) {
        offset[1] = 1;
        offset[2] = below(it, 5);
        size[1] = 2 * (1 + below(it, 6));
        size[2] = 2 * (2 + below(it, 5));
    }
    assert_cl(cl->clSetKernelArg(it->place, 0, sizeof(cl_mem), (void *)&to.mem));
    assert_cl(cl->clSetKernelArg(it->place, 1, sizeof side, &side));
    assert_cl(cl->clSetKernelArg(it->place, 2, sizeof side, &side));
    assert_cl(cl->clEnqueueNDRangeKernel(it->queue, it->place, dimensions, offset, size,
                                         below(it, 2) ? (size_t[]){2, 2, 2} : NULL, NO_EVENTS));
    for (size_t i = 0; i < size[0] * size[1] * size[2]; i++) {
        size_t at[3] = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
        size_t sum = dimensions;
        for (size_t d = 0; d < 3; d++)
            sum = 31 * sum + offset[d] + 7 * size[d] + 49 * at[d];
        to.words[((at[2] + offset[2]) * side + at[1] + offset[1]) * side + at[0] + offset[0]] = (cl_uint)sum;
    }
}

static void tally(game *it, view to, view from)
{
    assert_cl(cl->clSetKernelArg(it->tally, 0, sizeof(cl_mem), (void *)&to.mem));
    assert_cl(cl->clSetKernelArg(it->tally, 1, sizeof(cl_mem), (void *)&from.mem));
    assert_cl(cl->clEnqueueNDRangeKernel(it->queue, it->tally, 1, NULL, &from.count, NULL, NO_EVENTS));
    for (size_t i = 0; i < from.count; i++)
        to.words[from.words[i] % 8]++;
}

static void gather(game *it, view to, view from)
{
    assert_cl(
        enqueue_add(it->queue, it->gather, to.mem, from.mem, (cl_uint)from.count, to.count, NULL, NULL));
    for (size_t i = 0; i < to.count; i++)
        to.words[i] = from.words[to.words[i] % from.count];
}

/* The buffer is released with its commands under way, and is mostly an earlier one's spare. */
static void add_through_temporary(game *it, view to, view from)
{
    size_t count = (size_t)1024 << below(it, 3);
    view temporary = {new_buffer(4 * count), calloc(count, 4), count};
    add(it, temporary, from);
    add(it, to, temporary);
    assert_cl(cl->clReleaseMemObject(temporary.mem));
    free(temporary.words);
}

static game *new_game(uint64_t seed, cl_command_queue_properties properties)
{
    game *it = calloc(1, sizeof *it);
    it->random = seed;
    it->queue = new_queue(properties);
    it->add = new_kernel("add");
    it->place = new_kernel("place");
    it->tally = new_kernel("tally");
    it->gather = new_kernel("gather");
    for (size_t i = 0; i < WORDS; i++)
        it->data[i] = (cl_uint)test_random(&it->random);
    it->borrowed = malloc(sizeof it->data + 4);
    void *hosts[BUFFERS] = {memcpy(it->borrowed + 1, it->data, sizeof it->data), it->data, it->data};
    const cl_mem_flags flags[BUFFERS] = {CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR,
                                         CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR};
    for (size_t i = 0; i < BUFFERS; i++) {
        it->expected[i] = memcpy(malloc(sizeof it->data), it->data, sizeof it->data);
        it->mems[i] = cl->clCreateBuffer(the_context, flags[i], sizeof it->data, hosts[i], NULL);
    }
    return it;
}

static void *play(void *argument)
{
    static void (*const moves[])(game *, view, view) = {
        write_span, check_words, copy_span, fill,       move_box,
        check_box,  map,         add,       add,        add_halves,
        place,      tally,       gather,    close_gate, add_through_temporary};
    game *it = argument;
    for (size_t step = 0; step < STEPS; step++) {
        size_t buffer = below(it, BUFFERS);
        view to = view_of(it, buffer);
        view from = view_of(it, (buffer + 1) % BUFFERS);
        moves[below(it, COUNT_OF(moves))](it, to, from);
        assert_cl(cl->clReleaseMemObject(to.mem));
        assert_cl(cl->clReleaseMemObject(from.mem));
    }
    for (size_t i = 0; i < BUFFERS; i++) {
        check_words(it, (view){it->mems[i], it->expected[i], WORDS}, (view){0});
        assert_cl(cl->clReleaseMemObject(it->mems[i]));
        free(it->expected[i]);
    }
    free(it->borrowed);
    free(it);
    return NULL;
}

static const struct {
    const char *split, *device_keys;
    test_machine machine;
    bool discrete;
} settings[] = {{"even", NULL, TWO_SEPARATE, false},
                {"even", NULL, TWO_CPUS, false},
                {NULL, NULL, TWO_SEPARATE, true},
                {"1,2", "\"MEMORY_BUDGET\": \"1 MiB\"", TWO_SEPARATE, true}};

START_TEST(commands_equal_those_on_arrays)
{
    find_platform(settings[_i].machine, settings[_i].split, settings[_i].device_keys);
    driver_set_quirks((driver_quirks){.discrete = settings[_i].discrete});
    open_platform();
    play(new_game(test_seed(_i), 0));
    ck_assert_pstr_eq(driver_misused_call(), NULL);
    for (size_t i = 0; _i == 0 && i < yoke_manager_device_count(yk_the_manager()); i++) {
        yoke_device_stats stats;
        assert_ok(yoke_device_get_stats(yoke_manager_device(yk_the_manager(), i), &stats));
        ck_assert_uint_gt(stats.bytes_downloaded, 0);
    }
}

START_TEST(threads_with_a_queue_each_do_not_meet)
{
    open_platform();
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        ck_assert_int_eq(
            pthread_create(&threads[i], NULL, play, new_game(50 + i, i ? 0 : CL_QUEUE_PROFILING_ENABLE)), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static size_t allocations;

static void count_allocation(const char *name)
{
    allocations += strcmp(name, "clCreateBuffer") == 0;
}

static void use_temporary(cl_kernel add, size_t items)
{
    cl_mem mem = new_buffer(4 * items);
    assert_cl(enqueue_add(the_queue, add, mem, NULL, 5, items, NULL, NULL));
    ck_assert_uint_eq(first_word(the_queue, mem), 5);
    assert_cl(cl->clReleaseMemObject(mem));
}

START_TEST(released_buffers_serve_again_within_a_bound)
{
    test_leave_native();
    find_platform(TWO_SEPARATE, "even", "\"MEMORY_BUDGET\": \"1 MiB\"");
    driver_set_quirks((driver_quirks){.before_call = count_allocation});
    open_platform();
    cl_kernel add = new_kernel("add");
    use_temporary(add, 4096);
    allocations = 0;
    for (size_t i = 0; i < 5; i++)
        use_temporary(add, 4096);
    ck_assert_uint_eq(allocations, 0);
    for (size_t items = 1024; items < 30000; items += 1024)
        use_temporary(add, items);
    yoke_device_stats stats;
    assert_ok(yoke_device_get_stats(yoke_manager_device(yk_the_manager(), 0), &stats));
    ck_assert_uint_le(stats.bytes_allocated, (1 << 20) / 16);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("icd/model");
    tcase_add_loop_test(test_case(suite, "commands"), commands_equal_those_on_arrays, 0,
                        test_count(2, COUNT_OF(settings)));
    add_slow_test(test_case(suite, "threads"), threads_with_a_queue_each_do_not_meet);
    tcase_add_test(test_case(suite, "spares"), released_buffers_serve_again_within_a_bound);
    return suite;
}
