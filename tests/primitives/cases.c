#include "primitives/cases.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t random_below(size_t bound)
{
    return test_below(&the.seed, bound);
}

/* The machines are little-endian. */
static void put_unsigned(void *array, size_t size, size_t index, uint64_t value)
{
    memcpy((char *)array + index * size, &value, size);
}

static void *copy_of(const void *bytes, size_t size)
{
    return memcpy(allocate(size), bytes, size);
}

/* A mask whose set rows, about `percent` of all, each have one bit set anywhere. */
typedef struct test_mask {
    yoke_buffer *buffer;
    bool *picks;
    size_t count;
} test_mask;

/* With a `size` of 0 there is no buffer, and all are picked. */
static test_mask random_mask(size_t rows, size_t row_length, size_t size, unsigned percent)
{
    test_mask mask = {.picks = allocate(rows * row_length)};
    void *words = allocate(rows * row_length * size);
    for (size_t i = 0; i < rows * row_length; i++) {
        mask.picks[i] = size == 0 || random_below(100) < percent;
        mask.count += mask.picks[i];
        if (size)
            put_unsigned(words, size, i, (uint64_t)mask.picks[i] << random_below(8 * size));
    }
    mask.buffer = size ? buffer_of(rows, row_length * size, words) : NULL;
    return mask;
}

void check_compaction(size_t rows, size_t row_size, size_t mask_size, unsigned percent)
{
    test_mask mask = random_mask(rows, 1, mask_size, percent);
    char *old = random_bytes(rows * row_size), *parted = allocate(rows * row_size);
    for (size_t i = 0, picked = 0, other = mask.count; i < rows; i++)
        memcpy(parted + (mask.picks[i] ? picked++ : other++) * row_size, old + i * row_size, row_size);
    char *compacted = memcpy(copy_of(old, rows * row_size), parted, mask.count * row_size);

    yoke_buffer *from = buffer_of(rows, row_size, old), *to = buffer_of(rows, row_size, old);
    yoke_buffer *exact = buffer_of(mask.count, row_size, NULL);
    yoke_buffer *targets[] = {exact, to, from};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        assert_ok(yoke_compact(targets[i], from, mask.buffer, &count));
        ck_assert_uint_eq(count, mask.count);
        assert_holds(targets[i], compacted);
    }
    from = buffer_of(rows, row_size, old);
    targets[2] = from;
    for (size_t i = 1; i < COUNT_OF(targets); i++) {
        assert_ok(yoke_partition(targets[i], from, mask.buffer, &count));
        ck_assert_uint_eq(count, mask.count);
        assert_holds(targets[i], parted);
    }
    drop_all();
}

void check_mask_scan(size_t rows, size_t mask_size, size_t count_size)
{
    test_mask mask = random_mask(rows, 1, mask_size, 70);
    void *expected = allocate(rows * count_size);
    for (size_t i = 0, before = 0; i < rows; before += mask.picks[i++])
        put_unsigned(expected, count_size, i, before);
    size_t count = SIZE_MAX;
    assert_ok(yoke_count_mask(mask.buffer, &count));
    ck_assert_uint_eq(count, mask.count);
    yoke_buffer *to = mask_size == count_size ? mask.buffer : buffer_of(rows, count_size, NULL);
    assert_ok(yoke_scan_mask(to, mask.buffer, &count));
    ck_assert_uint_eq(count, mask.count);
    assert_holds(to, expected);
    drop_all();
}

void check_gather(size_t rows, size_t picks, size_t row_size, yoke_type index_type)
{
    char *old = random_bytes(rows * row_size), *expected = allocate((picks + rows) * row_size);
    void *numbers = allocate(picks * size_of(index_type));
    memcpy(expected, old, rows * row_size);
    for (size_t i = 0; i < picks; i++) {
        size_t index = i % 5 ? random_below(rows) : rows - 1;
        put(index_type, numbers, i, (long double)index);
        memcpy(expected + i * row_size, old + index * row_size, row_size);
    }
    yoke_buffer *from = buffer_of(rows, row_size, old),
                *indices = buffer_of(picks, size_of(index_type), numbers);
    yoke_buffer *targets[] = {buffer_of(picks, row_size, NULL), buffer_of(rows, row_size, old), from};
    for (size_t i = 0; i < (picks <= rows ? COUNT_OF(targets) : 1); i++) {
        assert_ok(yoke_gather(targets[i], from, indices, index_type));
        assert_holds(targets[i], expected);
    }
    drop_all();
}

/* Small whole numbers, whose sums are exact in any order. */
static long double random_value(yoke_type type)
{
    bool is_unsigned = type == YOKE_U32 || type == YOKE_U64;
    return (long double)random_below(2001) - (is_unsigned ? 0 : 1000);
}

static long double combined(yoke_op op, long double a, long double b)
{
    if (op == YOKE_SUM)
        return a + b;
    return op == YOKE_MIN ? fminl(a, b) : fmaxl(a, b);
}

/* A key differs from the one before in a single bit, and so comes back often. Returns the number of
 * stretches. */
static size_t make_groups(const grouping *shape, char *keys, void *values, char *to_keys, void *to_values)
{
    size_t groups = 0, size = shape->key_size, width = shape->width;
    for (size_t row = 0; row < shape->rows; row++) {
        bool head = row == 0 || random_below(shape->mean_length) == 0;
        char *key = keys + row * size;
        if (row > 0)
            memcpy(key, key - size, size);
        if (head) {
            ((unsigned char *)key)[random_below(size)] ^= (unsigned char)(1U << random_below(8));
            memcpy(to_keys + groups++ * size, key, size);
        }
        for (size_t column = 0, at = (groups - 1) * width; column < width; column++, at++) {
            long double value = random_value(shape->type);
            if (!head && shape->op != YOKE_SUM && is_floating(shape->type) && row % 7 == 0)
                value = NAN;
            put(shape->type, values, row * width + column, value);
            put(shape->type, to_values, at,
                head ? value : combined(shape->op, get(shape->type, to_values, at), value));
        }
    }
    return groups;
}

void check_reduce_by_key(grouping shape)
{
    size_t rows = shape.rows, sizes[] = {shape.key_size, shape.width * size_of(shape.type)}, count = SIZE_MAX;
    char *inputs[2], *expected[2];
    for (size_t i = 0; i < 2; i++) {
        inputs[i] = allocate(rows * sizes[i]);
        expected[i] = allocate(rows * sizes[i]);
    }
    size_t groups = make_groups(&shape, inputs[0], inputs[1], expected[0], expected[1]);
    yoke_buffer *from[2], *to[2];
    for (size_t i = 0; i < 2; i++) {
        from[i] = buffer_of(rows, sizes[i], inputs[i]);
        to[i] = shape.in_place ? from[i] : buffer_of(groups, sizes[i], NULL);
        memcpy(inputs[i], expected[i], groups * sizes[i]);
    }
    assert_ok(yoke_reduce_by_key(to[0], to[1], from[0], from[1], shape.type, shape.op, &count));
    ck_assert_uint_eq(count, groups);
    assert_holds(to[0], inputs[0]);
    assert_holds(to[1], inputs[1]);
    drop_all();
}

/* A row that is not picked may hold anything. */
void check_bincount(size_t rows, size_t size, size_t bins, size_t mask_size)
{
    test_mask mask = random_mask(rows, 1, mask_size, 60);
    void *numbers = random_bytes(rows * size);
    uint32_t *expected = allocate(bins * sizeof *expected);
    for (size_t i = 0; i < rows; i++)
        if (mask.picks[i]) {
            size_t bin = i % 4 ? random_below(bins) : bins - 1;
            put_unsigned(numbers, size, i, bin);
            expected[bin]++;
        }
    yoke_buffer *counts = buffer_of(bins, sizeof *expected, random_bytes(bins * sizeof *expected));
    assert_ok(yoke_bincount(counts, buffer_of(rows, size, numbers), mask.buffer));
    assert_holds(counts, expected);
    drop_all();
}

/* The elements are whole numbers in and around the range, so that many lie on edges. */
void check_histogram(size_t rows, size_t width, yoke_type type, size_t bins, size_t mask_size)
{
    test_mask mask = random_mask(rows, 1, mask_size, 60);
    size_t size = size_of(type), span = is_floating(type) ? 7 * bins : 7 * bins + 3;
    long double low = size == 8 ? 0x1p45L : 20;
    if (type != YOKE_U32 && type != YOKE_U64)
        low = -low;
    void *elements = allocate(rows * width * size), *ends = allocate(2 * size);
    put(type, ends, 0, low);
    put(type, ends, 1, low + (long double)span);
    uint64_t *expected = allocate(bins * sizeof *expected);
    for (size_t i = 0; i < rows * width; i++) {
        size_t above = random_below(span + 11) - 5;
        bool missing = is_floating(type) && i % 13 == 0;
        put(type, elements, i, missing ? NAN : low + (long double)(ptrdiff_t)above);
        size_t bin = above * bins / (is_floating(type) ? span : span + 1);
        if (mask.picks[i / width] && !missing && above <= span)
            expected[bin < bins ? bin : bins - 1]++;
    }
    yoke_buffer *counts = buffer_of(bins, sizeof *expected, NULL);
    assert_ok(yoke_histogram(counts, buffer_of(rows, width * size, elements), type, ends, (char *)ends + size,
                             mask.buffer));
    assert_holds(counts, expected);
    drop_all();
}

static long double nearest(yoke_type type, long double value)
{
    return type == YOKE_F32 ? (long double)(float)value : (long double)(double)value;
}

static long double next_to(yoke_type type, long double value, float direction)
{
    return type == YOKE_F32 ? nextafterf((float)value, direction) : nextafter((double)value, direction);
}

void check_histogram_edges(yoke_type type, size_t bins, double low, double high)
{
    size_t size = size_of(type), rows = 8 * bins;
    long double first = nearest(type, low), last = nearest(type, high);
    long double *edges = allocate(bins * sizeof *edges);
    for (size_t i = 0; i < bins; i++)
        edges[i] = nearest(type, first + (last - first) * (long double)i / (long double)bins);
    void *elements = allocate(rows * size), *ends = allocate(2 * size);
    put(type, ends, 0, first);
    put(type, ends, 1, last);
    uint32_t *expected = allocate(bins * sizeof *expected);
    for (size_t i = 0; i < rows; i++) {
        long double value = edges[i / 8];
        long double away = ldexpl((last - first) / (long double)bins, -1 - (int)random_below(24));
        if (i % 8 >= 3)
            value = nearest(type, i % 2 ? value + away : value - away);
        else if (i % 8)
            value = next_to(type, value, i % 2 ? INFINITY : -INFINITY);
        put(type, elements, i, value);
        size_t reached = 0;
        while (reached < bins && edges[reached] <= value)
            reached++;
        if (reached > 0 && value <= last)
            expected[reached - 1]++;
    }
    yoke_buffer *counts = buffer_of(bins, sizeof *expected, NULL);
    assert_ok(yoke_histogram(counts, buffer_of(rows, size, elements), type, ends, (char *)ends + size, NULL));
    assert_holds(counts, expected);
    drop_all();
}

typedef struct ranked {
    long double key; /* negated for descending order */
    size_t place;
} ranked;

static int compare_ranked(const void *left, const void *right)
{
    const ranked *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

static void *random_keys(const ranking *shape, size_t count)
{
    void *keys = random_bytes(count * size_of(shape->type));
    for (size_t i = 0; i < count; i++)
        if (shape->distinct)
            put(shape->type, keys, i, (long double)random_below(shape->distinct) - 2);
        else if (is_floating(shape->type))
            put(shape->type, keys, i,
                ldexpl((long double)random_below(1 << 20) - 500000.5L, (int)random_below(9)));
    return keys;
}

/* Sorts the picked keys of one row of `length`, writes its top k, and returns how many there are. */
static size_t rank_row(const ranking *shape, const void *keys, const bool *picks, size_t length, void *values,
                       void *places)
{
    ranked *all = malloc((length + 1) * sizeof *all);
    ck_assert_ptr_nonnull(all);
    long double sign = shape->order == YOKE_ASCENDING ? 1 : -1;
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        if (picks[i])
            all[count++] = (ranked){sign * get(shape->type, keys, i), i};
    qsort(all, count, sizeof *all, compare_ranked);
    for (size_t i = 0; i < shape->k; i++) {
        put(shape->type, values, i, i < count ? sign * all[i].key : 0);
        put_unsigned(places, shape->place_size, i, i < count ? all[i].place : UINT64_MAX);
    }
    free(all);
    return count < shape->k ? count : shape->k;
}

static void check_top_of_buffer(const ranking *shape)
{
    size_t size = size_of(shape->type), k = shape->k, count = SIZE_MAX;
    test_mask mask = random_mask(shape->rows, 1, shape->mask_size, 40);
    void *keys = random_keys(shape, shape->rows), *top = allocate(k * size);
    void *where = allocate(k * shape->place_size);
    memset(where, 0xff, k * shape->place_size);
    yoke_buffer *values = buffer_of(k, size, NULL), *places = buffer_of(k, shape->place_size, where);
    size_t expected = rank_row(shape, keys, mask.picks, shape->rows, top, where);
    assert_ok(yoke_top_k(values, places, buffer_of(shape->rows, size, keys), shape->type, shape->order,
                         mask.buffer, &count));
    ck_assert_uint_eq(count, expected);
    assert_holds(values, top);
    assert_holds(places, where);
}

static void check_top_of_rows(const ranking *shape)
{
    size_t rows = shape->rows, length = shape->length, size = size_of(shape->type);
    size_t top_size = shape->k * size, where_size = shape->k * shape->place_size;
    test_mask mask = random_mask(rows, length, shape->mask_size, 40);
    char *keys = random_keys(shape, rows * length), *top = allocate(rows * top_size);
    char *where = allocate(rows * where_size);
    for (size_t row = 0; row < rows; row++)
        rank_row(shape, keys + row * length * size, mask.picks + row * length, length, top + row * top_size,
                 where + row * where_size);
    yoke_buffer *values = buffer_of(rows, top_size, NULL), *places = buffer_of(rows, where_size, NULL);
    assert_ok(yoke_top_k_rows(values, places, buffer_of(rows, length * size, keys), shape->type, shape->order,
                              mask.buffer));
    assert_holds(values, top);
    assert_holds(places, where);
}

void check_top_k(ranking shape)
{
    (shape.length ? check_top_of_rows : check_top_of_buffer)(&shape);
    drop_all();
}
