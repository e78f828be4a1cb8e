#include "mpi/split.h"

#include <stdlib.h>

static yoke_status make_split(yoke_mpi *team, size_t rows, size_t halo, yoke_mpi_split **out)
{
    size_t ranks = (size_t)team->ranks;
    yoke_status status = yk_mpi_allocate(1, sizeof **out, out);
    yoke_mpi_split *split = *out;
    if (!split)
        return status;
    *split = (yoke_mpi_split){.team = team, .rows = rows, .halo = halo};
    status = yk_mpi_allocate(ranks, sizeof *split->shares, &split->shares);
    if (!status)
        status = yk_mpi_allocate(ranks, sizeof *split->next, &split->next);
    if (!status)
        status = yk_mpi_allocate(ranks, sizeof *split->seconds, &split->seconds);
    if (!status)
        status = yk_mpi_allocate(ranks, sizeof *split->sizes, &split->sizes);
    if (!status)
        status = yk_mpi_allocate(ranks, sizeof *split->offsets, &split->offsets);
    if (!status)
        status = yoke_balancer_create(ranks, &split->balancer);
    return status ? status : yoke_balancer_segments(split->balancer, 0, rows, 1, split->shares);
}

static yoke_status create_split(yoke_mpi *team, size_t rows, size_t halo, yoke_mpi_split **out,
                                const char *call)
{
    if (out)
        *out = NULL;
    if (!team)
        return yk_mpi_fail_null(call, "team");
    yoke_mpi_split *split = NULL;
    yoke_status status = out ? make_split(team, rows, halo, &split) : yk_mpi_fail_null(call, "out");
    status = yk_mpi_meet(team, status, call, yk_mpi_digest(rows, &halo, sizeof halo));
    if (!status && out)
        *out = split;
    else
        yoke_mpi_split_destroy(split);
    return status;
}

yoke_status yoke_mpi_split_create(yoke_mpi *team, size_t rows, yoke_mpi_split **out)
{
    return create_split(team, rows, 0, out, __func__);
}

yoke_status yoke_mpi_split_create_with_halo(yoke_mpi *team, size_t rows, size_t halo, yoke_mpi_split **out)
{
    return create_split(team, rows, halo, out, __func__);
}

void yoke_mpi_split_destroy(yoke_mpi_split *split)
{
    if (!split)
        return;
    yoke_balancer_destroy(split->balancer);
    free(split->shares);
    free(split->next);
    free(split->seconds);
    free(split->sizes);
    free(split->offsets);
    free(split);
}

yoke_segment yoke_mpi_split_share(const yoke_mpi_split *split)
{
    return split ? split->shares[split->team->rank] : (yoke_segment){0, 0};
}

yoke_segment yk_mpi_extent(const yoke_mpi_split *split, yoke_segment share)
{
    if (!share.count)
        return share;
    size_t later = split->rows - share.first - share.count;
    size_t before = share.first < split->halo ? share.first : split->halo;
    size_t after = later < split->halo ? later : split->halo;
    return (yoke_segment){share.first - before, before + share.count + after};
}

yoke_segment yoke_mpi_split_extent(const yoke_mpi_split *split)
{
    return yk_mpi_extent(split, yoke_mpi_split_share(split));
}

yoke_status yk_mpi_check_buffer(const yoke_mpi_split *split, const yoke_buffer *buffer, const char *call)
{
    if (!buffer)
        return yk_mpi_fail_null(call, "a buffer");
    size_t rows = yoke_mpi_split_extent(split).count;
    if (yoke_buffer_rows(buffer) != rows)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "%s: a buffer has %zu rows, but the rank's %s has %zu",
                              call, yoke_buffer_rows(buffer), split->halo ? "extent" : "share", rows);
    return YOKE_OK;
}
