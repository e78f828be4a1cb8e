/* A table is refused with a message, or a scan gives each of its rows once, as the survey found them. The
 * last byte chooses the options. */
#include <math.h>

#include "fuzz/file.h"
#include "table/table.h"

typedef struct progress {
    const table *data;
    size_t rows;
} progress;

static yoke_status check_row(void *context, size_t lane, size_t row, const double *values)
{
    progress *seen = context;
    const table *data = seen->data;
    require(lane == 0 && row == seen->rows++, "rows come in order");
    for (size_t j = 0; j < data->used.features; j++)
        require(isfinite(values[j]) && values[j] >= data->low[j] && values[j] <= data->high[j],
                "a feature lies within its bounds");
    if (data->used.classes)
        require(!(values[data->used.features] >= (double)data->used.classes->count), "a class is known");
    return YOKE_OK;
}

static bool read_whole(const char *path, const request *wanted, table *out)
{
    static const team alone;
    if (table_open(&alone, path, wanted, out) != YOKE_OK) {
        require(*yoke_last_error(), "a refusal has a message");
        return false;
    }
    progress seen = {out, 0};
    require(out->rows > 0 && out->used.features > 0, "a table has values");
    require(table_scan(out, (yoke_segment){0, out->rows}, 1, "", check_row, &seen) == YOKE_OK,
            "it can be read again");
    require(seen.rows == out->rows, "it has as many rows again");
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    unsigned bits = data[size - 1] ^ '\n';
    request wanted = {.skip = bits & 1 ? 1 : FIND_START,
                      .columns = bits & 2 ? "b,1" : NULL,
                      .ignore = bits & 4 ? "2-3" : NULL,
                      .wants_target = bits & 8,
                      .classify = bits & 16,
                      .skips_missing = bits & 32};
    const char *path = file_of(data, size - 1);
    table train;
    if (read_whole(path, &wanted, &train)) {
        table test;
        request alike = {.skip = wanted.skip, .skips_missing = wanted.skips_missing, .like = &train.used};
        read_whole(file_of(data, bits & 64 ? size / 2 : size - 1), &alike, &test);
        table_close(&test);
    }
    table_close(&train);
    return 0;
}
