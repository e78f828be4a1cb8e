#include "large/pattern.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_THREADS = 64,
    BYTES_PER_THREAD = 1 << 20,
    HUGE_PAGE = 2 << 20,
    SAMPLED_ROWS = 300
};

const char pattern_source[] =
    "typedef struct { ulong start, stride, shift, log_size, times, period, jump; } pattern;\n"
    "uchar byte_at(pattern p, ulong at) {\n"
    "    ulong i = at >> p.log_size, jumps = p.period ? i / p.period : 0;\n"
    "    ulong element = (p.start + i * p.stride + jumps * p.jump) >> p.shift;\n"
    "    return (element >> 8 * (at & ((1 << p.log_size) - 1))) * p.times;\n"
    "}\n"
    "kernel void add(global uchar *x, ulong row_size, pattern p, ulong begin, ulong end) {\n"
    "    ulong row = get_global_id(0) * row_size;\n"
    "    for (ulong at = max(row, begin); at < min(row + row_size, end); at++)\n"
    "        x[at] += byte_at(p, at);\n"
    "}\n"
    "kernel void compare(global const uchar *x, ulong row_size, pattern p, ulong begin, ulong end,\n"
    "                    global uint *differs) {\n"
    "    ulong row = get_global_id(0) * row_size;\n"
    "    for (ulong at = max(row, begin); at < min(row + row_size, end); at++)\n"
    "        if (x[at] != byte_at(p, at) && !*differs)\n"
    "            atomic_max(differs, 1u);\n"
    "}\n";

static yoke_kernel *add, *compare;

pattern noise(uint64_t times)
{
    return (pattern){.start = 12345, .stride = 0x9e3779b97f4a7c15U, .shift = 56, .times = times};
}

pattern progression(size_t element_size, uint64_t start, uint64_t stride)
{
    return (pattern){.start = start, .stride = stride, .log_size = yoke_log2(element_size), .times = 1};
}

pattern with_jumps(pattern original, uint64_t period, uint64_t jump)
{
    original.period = period;
    original.jump = jump;
    return original;
}

pattern moved(pattern original, size_t from, size_t to)
{
    original.start += (from - to) * original.stride;
    return original;
}

static unsigned char byte_at(pattern it, size_t at)
{
    uint64_t i = at >> it.log_size;
    uint64_t jumps = it.period ? i / it.period : 0;
    uint64_t element = (it.start + i * it.stride + jumps * it.jump) >> it.shift;
    size_t within = at & (((size_t)1 << it.log_size) - 1);
    return (unsigned char)((element >> 8 * within) * it.times);
}

void close_pattern_kernels(void)
{
    yoke_kernel_destroy(add);
    yoke_kernel_destroy(compare);
    add = compare = NULL;
}

/* Without `flag` it adds. */
static void run(yoke_buffer *buffer, size_t first_row, size_t end_row, pattern it, yoke_buffer *flag)
{
    yoke_kernel **kernel = flag ? &compare : &add;
    if (!*kernel)
        assert_ok(yoke_kernel_create(manager, pattern_source, flag ? "compare" : "add", NULL, kernel));
    uint64_t row_size = yoke_buffer_row_size(buffer);
    uint64_t begin = first_row * row_size;
    uint64_t end = end_row * row_size;
    yoke_arg args[] = {yoke_trusted(flag ? yoke_in(buffer) : yoke_inout(buffer)),
                       yoke_value(&row_size, sizeof row_size),
                       yoke_value(&it, sizeof it),
                       yoke_value(&begin, sizeof begin),
                       yoke_value(&end, sizeof end),
                       yoke_trusted(yoke_merge(flag, YOKE_U32, YOKE_MAX))};
    yoke_range range = {.size = {end_row - first_row}, .first = first_row};
    assert_ok(yoke_run_range(*kernel, &range, args, flag ? 6 : 5));
}

void add_pattern(yoke_buffer *buffer, pattern added)
{
    run(buffer, 0, yoke_buffer_rows(buffer), added, NULL);
}

bool has_pattern(yoke_buffer *buffer, size_t first_row, size_t end_row, pattern expected)
{
    yoke_buffer *flag = NULL;
    uint32_t differs = 1;
    assert_ok(yoke_cloned_create(manager, 1, sizeof differs, &flag));
    run(buffer, first_row, end_row, expected, flag);
    assert_ok(yoke_buffer_read(flag, 0, 1, &differs));
    yoke_buffer_destroy(flag);
    return !differs;
}

static size_t clamp(size_t value, size_t least, size_t most)
{
    if (value < least)
        return least;
    return value > most ? most : value;
}

bool samples_match(yoke_buffer *buffer, size_t first_row, size_t end_row, pattern expected)
{
    size_t row_size = yoke_buffer_row_size(buffer);
    size_t rows = clamp(end_row - first_row, 0, SAMPLED_ROWS);
    unsigned char *got = malloc(SAMPLED_ROWS * row_size);
    bool match = true;
    for (size_t offset = 1; match && offset < 4 * end_row * row_size; offset *= 2) {
        size_t middle = clamp(offset / row_size, first_row + rows / 2, end_row - rows + rows / 2);
        size_t row = middle - rows / 2;
        assert_ok(yoke_buffer_read(buffer, row, rows, got));
        match = array_matches(got, row * row_size, rows * row_size, expected);
    }
    free(got);
    return match;
}

typedef struct stretch {
    unsigned char *array;
    size_t origin, bytes;
    pattern it;
    bool writes, differs;
    pthread_t thread;
} stretch;

static void *go_through(void *argument)
{
    stretch part = *(stretch *)argument;
    for (size_t i = 0; part.writes && i < part.bytes; i++)
        part.array[i] = byte_at(part.it, part.origin + i);
    for (size_t i = 0; !part.writes && i < part.bytes; i++)
        part.differs |= part.array[i] != byte_at(part.it, part.origin + i);
    ((stretch *)argument)->differs = part.differs;
    return NULL;
}

/* Whether any byte differs. */
static bool go_through_on_all_cores(stretch all)
{
    size_t cores = clamp((size_t)sysconf(_SC_NPROCESSORS_ONLN), 1, MAX_THREADS);
    size_t count = clamp(all.bytes / BYTES_PER_THREAD, 1, cores);
    stretch parts[MAX_THREADS];
    for (size_t i = 0; i < count; i++) {
        size_t begin = all.bytes * i / count;
        parts[i] = all;
        parts[i].array += begin;
        parts[i].origin += begin;
        parts[i].bytes = all.bytes * (i + 1) / count - begin;
        if (i > 0)
            ck_assert_int_eq(pthread_create(&parts[i].thread, NULL, go_through, &parts[i]), 0);
    }
    go_through(&parts[0]);
    bool differs = parts[0].differs;
    for (size_t i = 1; i < count; i++) {
        pthread_join(parts[i].thread, NULL);
        differs |= parts[i].differs;
    }
    return differs;
}

unsigned char *make_array(size_t origin, size_t bytes, pattern wanted)
{
    size_t capacity = yoke_round_up(bytes, HUGE_PAGE);
    unsigned char *array = aligned_alloc(HUGE_PAGE, capacity);
    ck_assert_ptr_nonnull(array);
    madvise(array, capacity, MADV_HUGEPAGE);
    go_through_on_all_cores((stretch){array, origin, bytes, wanted, .writes = true});
    return array;
}

bool array_matches(const void *array, size_t origin, size_t bytes, pattern expected)
{
    return !go_through_on_all_cores(
        (stretch){(unsigned char *)array, origin, bytes, expected, .writes = false});
}
