#include "kmeans.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "team/basics.h"

enum {
    WIDE = 256,        /* columns, from which a GPU's workers share a point */
    WIDE_PART = BLOCK, /* points that a work-group then takes */
    MOST_FOURS = 4,    /* of centres, that one pass over a point measures */
    LEAST_TILES = 32,
    TILE_VALUES = 1 << 20,
    LEAST_CENTRES = 8 /* that the buffer holds, for seed.c */
};

static const char distance_source[] = {
#include "tools/kmeans/distance.inc"
};
static const char sums_source[] = {
#include "tools/kmeans/sums.inc"
};
static const char assign_source[] = {
#include "tools/kmeans/kmeans.inc"
};

yoke_status kmeans_kernel(const kmeans *state, const char *text, const char *name, tile_kernel *out)
{
    /* Only wide points are worth a kernel of their own for a small k. */
    size_t fours = state->columns >= WIDE ? smaller(yoke_divide_up(state->k, 4), MOST_FOURS) : MOST_FOURS;
    char sizes[128];
    snprintf(sizes, sizeof sizes,
             "#define COLUMNS %zu\n#define WIDE %d\n#define WIDE_PART %d\n#define MOST_FOURS %zu\n",
             state->columns, WIDE, WIDE_PART, fours);
    return tiles_kernel(&state->set, (const char *[]){sizes, distance_source, sums_source, text, NULL}, name,
                        out);
}

double kmeans_resolution(const kmeans *state)
{
    return fmax(state->set.real == YOKE_F64 ? DBL_EPSILON : FLT_EPSILON, 1 / state->unit);
}

static size_t cell_count(const kmeans *state)
{
    return state->k * (state->columns + 1) + 1;
}

static yoke_status make_point(const void *view, const double *values, double *columns)
{
    frame_enter(view, values, columns);
    return YOKE_OK;
}

/* A CPU adds to the sums once for each tile, which costs as much as a great many points. */
static size_t least_tile(const table *data)
{
    size_t columns = data->used.features;
    size_t size = BLOCK;
    while (size < LARGEST_TILE && 2 * size * LEAST_TILES <= data->rows && 2 * size * columns <= TILE_VALUES)
        size *= 2;
    return size;
}

static yoke_status create_on_devices(kmeans *state, size_t fours)
{
    const tiles *set = &state->set;
    TRY(tiles_load(set, state->data, &(point_form){state->columns, NAN, make_point, &state->view},
                   &state->points));
    yoke_manager *manager = set->crew->manager;
    TRY(kmeans_kernel(state, assign_source, "assign", &state->assign));
    TRY(tiles_buffer(set, sizeof(uint32_t), &state->labels));
    TRY(yoke_cloned_create(manager, fours, 4 * state->columns * real_size(set->real),
                           &state->packed_centres));
    return yoke_cloned_create(manager, cell_count(state), sizeof(int64_t), &state->sums);
}

yoke_status kmeans_create(team *crew, const table *data, const clustering *model, yoke_type real, kmeans *out)
{
    *out = (kmeans){.data = data, .k = model->k, .columns = data->used.features};
    TRY(frame_create(data, model, &out->view));
    TRY(tiles_create(crew, real, data->rows, out->columns, least_tile(data), &out->set));
    TRY(doubles_create(out->k + 1, out->columns, &out->centres));
    out->far_centre = out->centres + out->k * out->columns;
    for (size_t j = 0; j < out->columns; j++)
        out->far_centre[j] = INFINITY;
    size_t fours = yoke_divide_up(larger(out->k, LEAST_CENTRES), 4);
    out->unit = ldexpf(1, 61 - ilogb((double)data->rows));
    out->totals = calloc(cell_count(out), sizeof *out->totals);
    out->scratch = calloc(cell_count(out), sizeof *out->scratch);
    out->packed = calloc(4 * fours * out->columns + 1, real_size(real));
    if (!out->totals || !out->scratch || !out->packed)
        return out_of_memory();
    return create_on_devices(out, fours);
}

void kmeans_leave_devices(kmeans *state)
{
    tile_kernel_destroy(&state->assign);
    yoke_buffer_destroy(state->points);
    yoke_buffer_destroy(state->labels);
    yoke_buffer_destroy(state->packed_centres);
    yoke_buffer_destroy(state->sums);
    state->points = state->labels = state->packed_centres = state->sums = NULL;
}

void kmeans_destroy(kmeans *state)
{
    kmeans_leave_devices(state);
    tiles_destroy(&state->set);
    free(state->view.offsets);
    free(state->centres);
    free(state->totals);
    free(state->scratch);
    free(state->packed);
    *state = (kmeans){0};
}

yoke_status kmeans_forget_labels(kmeans *state)
{
    memset(state->totals, 0, cell_count(state) * sizeof *state->totals);
    return yoke_buffer_clear(state->labels, 0, state->set.rows.own.count);
}

yoke_status kmeans_read_points(const kmeans *state, size_t first, size_t count, double *to)
{
    const tiles *set = &state->set;
    void *tile = malloc(yoke_buffer_row_size(state->points));
    yoke_status status = tile ? YOKE_OK : out_of_memory();
    for (size_t row = first; row < first + count && !status; row++) {
        if (row == first || row % set->size == 0)
            status = share_read(&set->rows, state->points, row / set->size, 1, tile);
        for (size_t j = 0; j < state->columns && !status; j++)
            *to++ = real_get(set->real, tile, tiles_index(row % set->size, j, state->columns));
    }
    free(tile);
    return status;
}

yoke_status kmeans_take_first(kmeans *state)
{
    TRY(kmeans_read_points(state, 0, state->k, state->centres));
    return kmeans_forget_labels(state);
}

yoke_status kmeans_take_centres(kmeans *state, const clustering *model)
{
    for (size_t c = 0; c < state->k; c++)
        frame_enter(&state->view, model->centres + c * state->columns, state->centres + c * state->columns);
    return kmeans_forget_labels(state);
}

/* With wide points this is a good part of a step on a GPU, so each type has a loop that compilers vectorise.
 */
#define PACK_FOUR(type)                                                                                      \
    for (size_t j = 0; j < columns; j++)                                                                     \
        for (size_t i = 0; i < 4; i++)                                                                       \
    ((type *)packed)[4 * j + i] = (type)rows[i][j]

static void pack_four(yoke_type real, const double *const rows[4], size_t columns, void *restrict packed)
{
    if (real == YOKE_F64)
        PACK_FOUR(double);
    else
        PACK_FOUR(float);
}

yoke_status kmeans_send_centres(const kmeans *state, const double *centres, size_t count)
{
    size_t fours = yoke_divide_up(count, 4);
    size_t columns = state->columns;
    for (size_t c = 0; c < 4 * fours; c += 4) {
        const double *rows[4];
        for (size_t i = 0; i < 4; i++)
            rows[i] = c + i < count ? centres + (c + i) * columns : state->far_centre;
        pack_four(state->set.real, rows, columns,
                  (char *)state->packed + c * columns * real_size(state->set.real));
    }
    return yoke_buffer_write(state->packed_centres, 0, fours, state->packed);
}

static yoke_status run_assign(kmeans *state)
{
    const tiles *set = &state->set;
    uint32_t k = (uint32_t)state->k;
    uint32_t part = state->columns >= WIDE ? WIDE_PART : set->part;
    yoke_arg args[] = {yoke_buffer_arg(state->points),
                       yoke_buffer_arg(state->packed_centres),
                       yoke_buffer_arg(state->labels),
                       yoke_buffer_arg(state->sums),
                       yoke_value(&set->size, sizeof set->size),
                       yoke_value(&part, sizeof part),
                       yoke_value(&k, sizeof k),
                       yoke_value(&state->unit, sizeof state->unit)};
    TRY(kmeans_send_centres(state, state->centres, state->k));
    TRY(yoke_buffer_clear(state->sums, 0, cell_count(state)));
    return tiles_run(set, &state->assign, set->size / part, args, LENGTH(args));
}

yoke_status kmeans_assign(kmeans *state, size_t *moved)
{
    int64_t *sums = state->scratch;
    int64_t *totals = state->totals;
    size_t cells = cell_count(state) - 1;
    share_start_step(&state->set.rows);
    TRY(run_assign(state));
    TRY(share_end_step(&state->set.rows, (yoke_buffer *[]){state->points, state->labels}, 2));
    TRY(team_read_sum(state->set.crew, state->sums, YOKE_I64, sums));
    *moved = (size_t)sums[cells];
    for (size_t i = 0; i < cells; i++)
        sums[i] = totals[i] += sums[i];
    return YOKE_OK;
}

static void move_centres(kmeans *state, const int64_t *sums)
{
    size_t columns = state->columns;
    for (size_t c = 0; c < state->k; c++, sums += columns + 1) {
        if (sums[columns] == 0)
            continue;
        double factor = 1 / ((double)sums[columns] * state->unit);
        double *centre = state->centres + c * columns;
        for (size_t j = 0; j < columns; j++)
            centre[j] = (double)sums[j] * factor;
    }
}

yoke_status kmeans_step(kmeans *state, size_t *moved)
{
    TRY(kmeans_assign(state, moved));
    TRY(kmeans_refill(state, state->scratch, moved));
    move_centres(state, state->scratch);
    return YOKE_OK;
}

/* The inertia is what the clusters' means leave of the points' squares. That difference cancels, so it only
 * counts if it is a good part of them. */
bool kmeans_is_surely_sharp(const kmeans *state)
{
    const table *data = state->data;
    double squares = 0;
    for (size_t j = 0; j < state->columns; j++) {
        double factor = state->view.factors[j];
        double mean = (moments_mean(&data->spread, 0, j) - state->view.offsets[j]) * factor;
        squares += moments_scatter(&data->spread, 0, j) * factor * factor + (double)data->rows * mean * mean;
    }
    double inertia = squares * (1 - 1e-4);
    for (size_t c = 0; c < state->k; c++)
        for (size_t j = 0; j < state->columns && kmeans_size(state, c) > 0; j++) {
            double sum = (double)state->totals[c * (state->columns + 1) + j] / state->unit;
            inertia -= sum * sum / (double)kmeans_size(state, c);
        }
    return inertia > (double)data->rows * pow(2 * KMEANS_SHARP_RADIUS * kmeans_resolution(state), 2);
}
