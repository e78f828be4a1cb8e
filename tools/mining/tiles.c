#include "tiles.h"

#include <string.h>
#include <sys/mman.h>

#include "team/basics.h"
#include "team/progress.h"

enum {
    PART_VALUES = 1 << 15,
    UPLOAD_BYTES = 32 << 20,
    CACHE_LINE_DOUBLES = 16 /* two lines, since processors fetch them in pairs */
};

static const char common_source[] = {
#include "tools/mining/tiles.inc"
};

/* Large parts pay less often for their partial sums, and many parts keep every device busy. */
yoke_status tiles_create(team *crew, yoke_type real, size_t points, size_t dimensions, size_t least_size,
                         tiles *out)
{
    size_t part = BLOCK;
    while (part < LARGEST_TILE && part * part < 4 * points &&
           (part < 2 * LARGEST_GROUP || part * dimensions < PART_VALUES))
        part *= 2;
    size_t size = larger(part, least_size);
    *out = (tiles){
        crew, real, points, yoke_divide_up(points, size), .size = (uint32_t)size, .part = (uint32_t)part};
    return share_create(crew, out->count, &out->rows);
}

void tiles_destroy(tiles *set)
{
    share_destroy(&set->rows);
}

yoke_segment tiles_own_points(const tiles *set)
{
    size_t first = smaller(set->rows.own.first * set->size, set->points);
    return (yoke_segment){first, smaller(set->rows.own.count * set->size, set->points - first)};
}

yoke_status tiles_buffer(const tiles *set, size_t bytes, yoke_buffer **out)
{
    return yoke_stretched_create(set->crew->manager, set->rows.own.count, set->size * bytes, out);
}

typedef struct loading {
    const tiles *set;
    const point_form *form;
    yoke_segment own;
    char *reals;
    size_t bytes;
    size_t released; /* bytes at the start */
    double *points;  /* one for each lane */
    size_t stride;
} loading;

static void store(const loading *state, size_t point, const double *columns)
{
    size_t count = state->form->columns;
    size_t first = tiles_index(point, 0, count);
    if (state->set->real == YOKE_F64)
        for (size_t j = 0; j < count; j++)
            ((double *)state->reals)[first + j * BLOCK] = columns[j];
    else
        for (size_t j = 0; j < count; j++)
            ((float *)state->reals)[first + j * BLOCK] = (float)columns[j];
}

static yoke_status load_row(void *context, size_t lane, size_t row, const double *values)
{
    const loading *state = context;
    double *columns = state->points + lane * state->stride;
    TRY(state->form->make(state->form->context, values, columns));
    store(state, row - state->own.first, columns);
    return YOKE_OK;
}

static yoke_status fill(loading *state, const table *data)
{
    size_t lanes = table_lanes(data);
    state->stride = state->form->columns + CACHE_LINE_DOUBLES;
    TRY(doubles_create(lanes, state->stride, &state->points));
    TRY(table_scan(data, state->own, lanes, "loading", load_row, state));
    for (size_t j = 0; j < state->form->columns; j++)
        state->points[j] = state->form->padding;
    for (size_t point = state->own.count; point < state->set->rows.own.count * state->set->size; point++)
        store(state, point, state->points);
    return YOKE_OK;
}

/* What is sent is given back at once, so that the host never holds the points twice. */
static yoke_status upload(loading *state, yoke_buffer *buffer)
{
    size_t tile_bytes = yoke_buffer_row_size(buffer);
    size_t count = yoke_buffer_rows(buffer);
    size_t batch = yoke_divide_up(UPLOAD_BYTES, tile_bytes);
    for (size_t first = 0; first < count; first += batch) {
        size_t end = smaller(first + batch, count);
        TRY(yoke_buffer_write(buffer, first, end - first, state->reals + first * tile_bytes));
        size_t sent = end * tile_bytes / UPLOAD_BYTES * UPLOAD_BYTES;
        if (sent > state->released && munmap(state->reals + state->released, sent - state->released) == 0)
            state->released = sent;
    }
    return YOKE_OK;
}

yoke_status tiles_load(const tiles *set, const table *data, const point_form *form, yoke_buffer **out)
{
    size_t point_bytes = form->columns * real_size(set->real);
    loading state = {set, form, tiles_own_points(set),
                     .bytes = set->rows.own.count * set->size * point_bytes + 1};
    void *pages = MAP_FAILED;
    if ((double)state.bytes < host_memory())
        pages = mmap(NULL, state.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return yoke_set_error(YOKE_ERROR_MEMORY, "no memory for %zu rows of %zu bytes", state.own.count,
                              point_bytes);
    state.reals = pages;
    madvise(pages, state.bytes, MADV_HUGEPAGE);
    yoke_status status = fill(&state, data);
    if (!status)
        status = team_await_devices(set->crew);
    if (!status)
        status = tiles_buffer(set, point_bytes, out);
    if (!status)
        status = upload(&state, *out);
    munmap(state.reals + state.released, state.bytes - state.released);
    free(state.points);
    return status;
}

static yoke_status build(const tiles *set, tile_kernel *kernel, size_t group)
{
    char options[32];
    snprintf(options, sizeof options, "-DGROUP=%zu", group);
    progress_show(set->crew, "building %s", kernel->name);
    yoke_kernel_destroy(kernel->built);
    kernel->built = NULL;
    kernel->group = group;
    return yoke_kernel_create(set->crew->manager, kernel->source, kernel->name, options, &kernel->built);
}

yoke_status tiles_kernel(const tiles *set, const char *const *sources, const char *name, tile_kernel *out)
{
    *out = (tile_kernel){.name = name};
    size_t size = 0;
    FILE *text = open_memstream(&out->source, &size);
    if (!text)
        return out_of_memory();
    fprintf(text, "#define REAL %s\n#define BITS %s\n#define BLOCK %d\n#define LARGEST_TILE %d\n%s",
            set->real == YOKE_F64 ? "double" : "float", set->real == YOKE_F64 ? "long" : "int", BLOCK,
            LARGEST_TILE, common_source);
    for (; *sources; sources++)
        fprintf(text, "\n#line 1\n%s", *sources);
    if (fclose(text) != 0)
        return out_of_memory();
    return build(set, out, LARGEST_GROUP);
}

void tile_kernel_destroy(tile_kernel *kernel)
{
    yoke_kernel_destroy(kernel->built);
    free(kernel->source);
    *kernel = (tile_kernel){0};
}

/* Only a run shows what a built kernel takes. One that no device can launch is refused and changes nothing,
 * so the first is tried with ever smaller groups. */
yoke_status tiles_run(const tiles *set, tile_kernel *kernel, size_t groups, const yoke_arg *args,
                      size_t count)
{
    yoke_range range = {.dimensions = 2,
                        .split = 1,
                        .size = {groups * kernel->group, set->rows.own.count},
                        .group = {kernel->group, 1}};
    if (kernel->has_run || set->rows.own.count == 0)
        return yoke_run_range_async(kernel->built, &range, args, count);
    yoke_status status = yoke_run_range(kernel->built, &range, args, count);
    kernel->has_run = status == YOKE_OK;
    if ((status != YOKE_ERROR_ARGUMENT && status != YOKE_ERROR_NO_DEVICE) || kernel->group == 1)
        return status;
    TRY(build(set, kernel, kernel->group / 2));
    return tiles_run(set, kernel, groups, args, count);
}
