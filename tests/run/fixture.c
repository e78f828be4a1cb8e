#include "run/fixture.h"

#include <stdlib.h>

enum {
    CHUNK_BYTES = 8 << 20
};

static size_t chunk_rows(const yoke_buffer *buffer, size_t first_row)
{
    size_t most = CHUNK_BYTES / yoke_buffer_row_size(buffer);
    size_t left = yoke_buffer_rows(buffer) - first_row;
    return left < most ? left : most;
}

yoke_buffer *numbered_buffer(yoke_manager *manager, size_t rows, size_t words_per_row)
{
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_stretched_create(manager, rows, words_per_row * sizeof(uint32_t), &buffer));
    uint32_t *words = malloc(CHUNK_BYTES);
    for (size_t row = 0, count; (count = chunk_rows(buffer, row)); row += count) {
        for (size_t i = 0; i < count * words_per_row; i++)
            words[i] = (uint32_t)(row * words_per_row + i);
        assert_ok(yoke_buffer_write(buffer, row, count, words));
    }
    free(words);
    return buffer;
}

void assert_words(yoke_buffer *buffer, uint32_t factor, uint32_t offset)
{
    size_t words_per_row = yoke_buffer_row_size(buffer) / sizeof(uint32_t);
    uint32_t *words = malloc(CHUNK_BYTES);
    for (size_t row = 0, count; (count = chunk_rows(buffer, row)); row += count) {
        assert_ok(yoke_buffer_read(buffer, row, count, words));
        for (size_t i = 0, word = row * words_per_row; i < count * words_per_row; i++, word++)
            if (words[i] != factor * (uint32_t)word + offset)
                ck_abort_msg("word %zu is %u, not %u", word, words[i], factor * (uint32_t)word + offset);
    }
    free(words);
}

yoke_kernel *make_kernel(yoke_manager *manager, const char *source, const char *name)
{
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(manager, source, name, NULL, &kernel));
    return kernel;
}

yoke_kernel *make_add_one(yoke_manager *manager)
{
    return make_kernel(manager, "kernel void add_one(global uint *x) { x[get_global_id(0)] += 1; }",
                       "add_one");
}

void add_one(yoke_kernel *kernel, yoke_buffer *buffer)
{
    assert_ok(yoke_run(kernel, yoke_buffer_rows(buffer), (yoke_arg[]){yoke_inout(buffer)}, 1));
}

void split_as(yoke_manager *manager, double first, double second)
{
    assert_ok(
        yoke_manager_set_split(manager, (double[64]){first, second}, yoke_manager_device_count(manager)));
}

yoke_device_stats device_stats(yoke_manager *manager, size_t device)
{
    yoke_device_stats stats;
    assert_ok(yoke_device_get_stats(yoke_manager_device(manager, device), &stats));
    return stats;
}

yoke_kernel_stats kernel_stats(yoke_kernel *kernel, size_t device)
{
    yoke_kernel_stats stats;
    assert_ok(yoke_kernel_get_stats(kernel, device, &stats));
    return stats;
}

uint64_t bytes_up(yoke_manager *manager)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++)
        bytes += device_stats(manager, i).bytes_uploaded;
    return bytes;
}

uint64_t bytes_down(yoke_manager *manager)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++)
        bytes += device_stats(manager, i).bytes_downloaded;
    return bytes;
}
